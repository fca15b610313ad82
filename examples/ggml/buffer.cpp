#include "buffer.hpp"

#include <ggml-impl.h>

#include <algorithm>
#include <cstdint>

namespace ggml_lanesort {
namespace {

using byte_array = ls::array<std::uint8_t>;

constexpr std::size_t alignment = 256;

// ggml places a tensor by adding to its buffer's base address, and OpenCL memory has no address. So every
// buffer has this base, which is never read.
void* base_address() {
  return reinterpret_cast<void*>(alignment);  // NOLINT(performance-no-int-to-ptr)
}

const byte_array& memory_of(ggml_backend_buffer_t buffer) {
  return *static_cast<byte_array*>(buffer->context);
}

// Bytes with this layout, from `offset` bytes into the tensor on.
ls::view<std::uint8_t> bytes_of(const ggml_tensor& tensor, const ls::dims& shape, const ls::dims& strides,
                                std::size_t offset) {
  const auto start =
      reinterpret_cast<std::uintptr_t>(tensor.data) - reinterpret_cast<std::uintptr_t>(base_address());
  const ggml_tensor& owner = tensor.view_src != nullptr ? *tensor.view_src : tensor;
  return memory_of(owner.buffer).as_strided(shape, strides, static_cast<std::int64_t>(start + offset));
}

ls::view<std::uint8_t> bytes_of(const ggml_tensor* tensor, std::size_t offset, std::size_t size) {
  return bytes_of(*tensor, {size}, {1}, offset);
}

const ggml_backend_buffer_i buffer_interface{
    .free_buffer = [](ggml_backend_buffer_t buffer) { delete &memory_of(buffer); },
    .get_base = [](ggml_backend_buffer_t) { return base_address(); },
    .memset_tensor =
        [](ggml_backend_buffer_t, ggml_tensor* tensor, std::uint8_t value, std::size_t offset,
           std::size_t size) {
          or_abort([&] { ls::copy(the_queue(), value, bytes_of(tensor, offset, size)); });
        },
    .set_tensor =
        [](ggml_backend_buffer_t, ggml_tensor* tensor, const void* data, std::size_t offset,
           std::size_t size) {
          or_abort([&] { ls::upload(the_queue(), data, ls::any_view(bytes_of(tensor, offset, size))); });
        },
    .get_tensor =
        [](ggml_backend_buffer_t, const ggml_tensor* tensor, void* data, std::size_t offset,
           std::size_t size) {
          or_abort([&] { ls::download(the_queue(), ls::any_view(bytes_of(tensor, offset, size)), data); });
        },
    .clear = [](ggml_backend_buffer_t buffer,
                std::uint8_t value) { or_abort([&] { ls::copy(the_queue(), value, memory_of(buffer)); }); }};

ggml_backend_buffer_t allocate(ggml_backend_buffer_type_t type, std::size_t size) try {
  return ggml_backend_buffer_init(type, buffer_interface, new byte_array(the_queue(), {size}), size);
} catch (const std::exception& failure) {
  GGML_LOG_ERROR("lanesort: %s\n", failure.what());
  return nullptr;
}

}  // namespace

// ggml never closes a backend's devices, and the drivers may be gone by the time that statics are destroyed.
const ls::queue& the_queue() {
  static const auto* const opened = new ls::queue;
  return *opened;
}

const ggml_backend_buffer_type_i buffer_type_interface{
    .get_name = [](ggml_backend_buffer_type_t) { return "lanesort"; },
    .alloc_buffer = allocate,
    .get_alignment = [](ggml_backend_buffer_type_t) { return alignment; },
    .get_max_size = [](ggml_backend_buffer_type_t) { return the_queue().max_array_bytes(); }};

std::optional<ls::dtype> element_type(const ggml_tensor& tensor) {
  const auto is_aligned = [&](std::size_t bytes) { return bytes % ggml_type_size(tensor.type) == 0; };
  if (!is_aligned(tensor.view_offs) || !std::ranges::all_of(tensor.nb, is_aligned)) return std::nullopt;
  switch (tensor.type) {
    case GGML_TYPE_F16: return ls::dtype::float16;
    case GGML_TYPE_BF16: return ls::dtype::bfloat16;
    case GGML_TYPE_F32: return ls::dtype::float32;
    case GGML_TYPE_I32: return ls::dtype::int32;
    default: return std::nullopt;
  }
}

// ggml's strides count bytes, so the view starts with one more axis, for the bytes of an element.
ls::any_view view_of(const ggml_tensor& tensor) {
  const auto& ne = tensor.ne;
  const auto& nb = tensor.nb;
  return bytes_of(tensor, {ne[3], ne[2], ne[1], ne[0], ggml_type_size(tensor.type)},
                  {nb[3], nb[2], nb[1], nb[0], 1}, 0)
      .reinterpret(element_type(tensor).value())
      .reshape({ne[3], ne[2], ne[1], ne[0]});
}

}  // namespace ggml_lanesort
