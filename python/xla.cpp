// The handlers through which XLA makes a call for JAX. They run on XLA's threads, without the GIL.

#include <xla/ffi/api/ffi.h>
#include <lanesort/cuda.hpp>
#include <lanesort/detail/foreign_tensor.hpp>

#include <map>

#include "module.hpp"
#include "request.hpp"
#include "shared_queue.hpp"

namespace lanesort::python {
namespace {

namespace ffi = xla::ffi;

dtype type_of(const ffi::AnyBuffer& buffer) {
  constexpr std::pair<ffi::DataType, dtype> keys[] = {
      {ffi::PRED, dtype::boolean}, {ffi::S8, dtype::int8},       {ffi::S16, dtype::int16},
      {ffi::S32, dtype::int32},    {ffi::S64, dtype::int64},     {ffi::U8, dtype::uint8},
      {ffi::U16, dtype::uint16},   {ffi::U32, dtype::uint32},    {ffi::U64, dtype::uint64},
      {ffi::F16, dtype::float16},  {ffi::BF16, dtype::bfloat16}, {ffi::F32, dtype::float32},
      {ffi::F64, dtype::float64}};
  for (const auto& [theirs, ours] : keys) {
    if (theirs == buffer.element_type()) return ours;
  }
  constexpr int opaque = 3;  // DLPack's code
  return detail::dtype_of_foreign({opaque, 8 * static_cast<int>(ffi::ByteWidth(buffer.element_type())), 1});
}

dims shape_of(const ffi::AnyBuffer& buffer) {
  dims shape;
  for (const std::int64_t extent : buffer.dimensions()) shape.push_back(extent);
  return shape;
}

// A request, and a view of each of XLA's dense buffers: the inputs, and then the outputs.
class xla_call {
 public:
  template <class ViewOf>
  xla_call(std::string_view text, const ffi::RemainingArgs& inputs, const ffi::RemainingRets& outputs,
           const ViewOf& view_of)
      : asked_(text) {
    for (std::size_t i = 0; i < inputs.size(); ++i) buffers.push_back(inputs.get<ffi::AnyBuffer>(i).value());
    for (std::size_t i = 0; i < outputs.size(); ++i)
      buffers.push_back(*outputs.get<ffi::AnyBuffer>(i).value());
    for (const ffi::AnyBuffer& each : buffers) views.push_back(view_of(each));
  }

  void operator()(const queue& q) const {
    std::vector<const any_view*> list;
    list.reserve(views.size());
    for (const any_view& each : views) list.push_back(&each);
    asked_(q, list);
  }

  std::vector<ffi::AnyBuffer> buffers;
  std::vector<any_view> views;

 private:
  request asked_;
};

// Queues remember the kernels that they have loaded, so they are kept. They are never destroyed, since a
// driver may be gone before the static objects of this file are.
template <class Key, class Open>
const shared_queue& kept_queue(const Key& key, const Open& open) {
  static std::mutex mutex;
  static auto* queues = new std::map<Key, shared_queue>;
  const std::lock_guard lock(mutex);
  const auto found = queues->find(key);
  return found != queues->end() ? found->second : queues->emplace(key, open()).first->second;
}

template <class Work>
ffi::Error reported(const Work& work) {
  try {
    work();
    return ffi::Error::Success();
  } catch (const error& failure) {
    return {failure.code() == errc::invalid_argument ? ffi::ErrorCode::kInvalidArgument
            : failure.code() == errc::unsupported    ? ffi::ErrorCode::kUnimplemented
            : failure.code() == errc::out_of_memory  ? ffi::ErrorCode::kResourceExhausted
                                                     : ffi::ErrorCode::kInternal,
            failure.what()};
  } catch (const std::exception& failure) {
    return ffi::Error::Internal(failure.what());
  }
}

// An empty `id` stands for the default device.
ffi::Error on_host(std::string_view text, std::string_view id, ffi::RemainingArgs inputs,
                   ffi::RemainingRets outputs) {
  return reported([&] {
    const auto open = [&] { return id.empty() ? queue() : queue(find_device(std::string(id))); };
    kept_queue(std::string(id), open).run_with_pool([&](const queue& q) {
      const xla_call call(text, inputs, outputs, [&](const ffi::AnyBuffer& buffer) {
        return detail::allocate(q, type_of(buffer), shape_of(buffer)).elements;
      });
      std::size_t i = 0;
      for (; i < inputs.size(); ++i) upload(q, call.buffers[i].untyped_data(), call.views[i]);
      call(q);
      for (; i < call.views.size(); ++i) download(q, call.views[i], call.buffers[i].untyped_data());
    });
  });
}

XLA_FFI_DEFINE_HANDLER(host_handler, on_host,
                       ffi::Ffi::Bind()
                           .Attr<std::string_view>("request")
                           .Attr<std::string_view>("device")
                           .RemainingArgs()
                           .RemainingRets());

#if LANESORT_WITH_CUDA
// XLA frees its scratch in the order of the stream.
ffi::Error on_stream(CUstream_st* stream, std::int32_t device, ffi::ScratchAllocator allocator,
                     std::string_view text, std::string_view id, ffi::RemainingArgs inputs,
                     ffi::RemainingRets outputs) {
  if (!id.empty())
    return ffi::Error::InvalidArgument("device= is for arrays on the CPU, not for those on a GPU");
  return reported([&] {
    const shared_queue& place =
        kept_queue(std::pair(stream, device), [&] { return from_cuda(stream, device); });
    const xla_call call(text, inputs, outputs, [](const ffi::AnyBuffer& buffer) {
      const dims shape = shape_of(buffer);
      return from_cuda(buffer.untyped_data(), type_of(buffer), shape, dense_strides(shape));
    });
    const std::size_t bytes = place.run_or_measure(call);
    if (bytes == 0) return;
    const std::optional<void*> scratch = allocator.Allocate(bytes);
    if (!scratch)
      throw error(errc::out_of_memory, "XLA has no " + std::to_string(bytes) + " bytes of scratch");
    place.run_with_scratch(from_cuda(static_cast<std::byte*>(*scratch), {bytes}), call);
  });
}

XLA_FFI_DEFINE_HANDLER(stream_handler, on_stream,
                       ffi::Ffi::Bind()
                           .Ctx<ffi::PlatformStream<CUstream_st*>>()
                           .Ctx<ffi::DeviceOrdinal>()
                           .Ctx<ffi::ScratchAllocator>()
                           .Attr<std::string_view>("request")
                           .Attr<std::string_view>("device")
                           .RemainingArgs()
                           .RemainingRets());
#endif

}  // namespace

void define_xla_handlers(nb::dict& by_platform) {
  by_platform["cpu"] = nb::capsule(reinterpret_cast<void*>(host_handler));
#if LANESORT_WITH_CUDA
  by_platform["CUDA"] = nb::capsule(reinterpret_cast<void*>(stream_handler));
#endif
}

}  // namespace lanesort::python
