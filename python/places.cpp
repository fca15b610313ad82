// Devices, queues, and the memory that calls work on.

#include <nanobind/stl/string.h>
#include <nanobind/stl/unique_ptr.h>
#include <lanesort/cuda.hpp>
#include <lanesort/detail/foreign_tensor.hpp>

#include <bit>

#include "gil.hpp"
#include "module.hpp"
#include "shared_queue.hpp"

namespace lanesort::python {
namespace {

using host_input = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;
using host_output = nb::ndarray<nb::c_contig, nb::device::cpu>;

detail::foreign_type type_of(nb::dlpack::dtype type) { return {type.code, type.bits, type.lanes}; }

// CuPy divides a negative stride in bytes by the element's size as an unsigned number. This undoes that, and
// leaves a true stride as it is.
std::int64_t signed_stride(std::int64_t stride, std::size_t element_bytes) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(stride) * element_bytes) /
         static_cast<std::int64_t>(element_bytes);
}

held_view borrow(const any_array& x) {
  const detail::foreign_type type = type_of(x.dtype());
  const auto element_bytes = static_cast<std::size_t>(size_of(detail::dtype_of_foreign(type)));
  dims strides;
  for (std::size_t axis = 0; axis < x.ndim(); ++axis) {
    strides.push_back(signed_stride(x.stride(axis), element_bytes));
  }
  return {detail::borrow_foreign({const_cast<void*>(x.data()), 0, x.device_type(), type, strides.size(),
                                  x.shape_ptr(), strides.begin()}),
          x};
}

bool is_read_only(const nb::capsule& tensor) {
  nb::ndarray<> writable;
  return !nb::try_cast(tensor, writable, false);
}

// NumPy exports no bfloat16, so its arrays of that type come as 16-bit integers.
held_view allocate_like(const shared_queue& place, const host_input& x, bool holds_bfloat16) {
  const std::vector<std::int64_t> shape(x.shape_ptr(), x.shape_ptr() + x.ndim());
  const dtype type =
      holds_bfloat16 && x.itemsize() == 2 ? dtype::bfloat16 : detail::dtype_of_foreign(type_of(x.dtype()));
  const without_gil unlocked;
  return {place.run_with_pool([&](const queue& q) { return detail::allocate(q, type, shape).elements; }), {}};
}

held_view to_device(const shared_queue& place, const host_input& x, bool holds_bfloat16) {
  held_view result = allocate_like(place, x, holds_bfloat16);
  const without_gil unlocked;
  place.run_with_pool([&](const queue& q) { upload(q, x.data(), result); });
  return result;
}

void to_host(const shared_queue& place, const held_view& source, const host_output& destination) {
  if (destination.nbytes() != static_cast<std::size_t>(source.size() * size_of(source.dtype()))) {
    throw error(errc::invalid_argument, "download: the destination is not of the source's size");
  }
  const without_gil unlocked;
  place.run_with_pool([&](const queue& q) { download(q, source, destination.data()); });
}

std::unique_ptr<shared_queue> open_device(const std::string& id) {
  const queue opened(find_device(id));
  finish_at_exit(opened);
  return std::make_unique<shared_queue>(opened);
}

std::unique_ptr<shared_queue> borrow_stream([[maybe_unused]] std::uintptr_t stream,
                                            [[maybe_unused]] int device) {
#if LANESORT_WITH_CUDA
  return std::make_unique<shared_queue>(from_cuda(std::bit_cast<CUstream_st*>(stream), device));
#else
  throw error(errc::unsupported, "lanesort was built without CUDA");
#endif
}

}  // namespace

void define_places(nb::module_& module) {
  nb::class_<held_view>(module, "View").def(nb::init<>());
  module.def("borrow", borrow);
  module.def("is_read_only", is_read_only);
  const nb::class_<shared_queue> places(module, "Place");
  // These are not methods, because torch.compile drops the `self` of nanobind's.
  module.def("allocate_like", allocate_like);
  module.def("upload", to_device);
  module.def("download", to_host);
  module.def("open_device", open_device);
  module.def("borrow_stream", borrow_stream);
  module.def("default_device", [] { return default_device().id(); });
  module.def("devices", [] {
    nb::dict names;
    for (const device& found : devices()) names[found.id().c_str()] = found.name();
    return names;
  });
}

}  // namespace lanesort::python
