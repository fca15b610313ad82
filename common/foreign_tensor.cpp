#include <lanesort/cuda.hpp>
#include <lanesort/detail/foreign_tensor.hpp>
#include <lanesort/opencl.hpp>

#include <bit>

#include "common/failure.hpp"

namespace lanesort::detail {
namespace {

// The numbers of DLDataTypeCode and DLDeviceType, which are part of DLPack's ABI.
enum type_code { signed_code = 0, unsigned_code = 1, float_code = 2, bfloat_code = 4, bool_code = 6 };
enum device_code { cuda_memory = 2, opencl_memory = 4, cuda_managed_memory = 13 };

dims dims_at(const std::int64_t* values, int rank) {
  dims result;
  for (int axis = 0; axis < rank; ++axis) result.push_back(values[axis]);
  return result;
}

any_view borrow(const foreign_tensor& tensor) {
  require(tensor.rank >= 0 && tensor.rank <= max_rank, "the rank ", tensor.rank, " is not from 0 to ",
          max_rank);
  require(tensor.rank == 0 || tensor.shape != nullptr, "the shape is null");
  const dtype type = dtype_of_foreign(tensor.type);
  const dims shape = dims_at(tensor.shape, tensor.rank);
  const dims strides =
      tensor.strides == nullptr ? dense_strides(shape) : dims_at(tensor.strides, tensor.rank);
#if LANESORT_WITH_CUDA
  if (tensor.device_type == cuda_memory || tensor.device_type == cuda_managed_memory) {
    void* first = tensor.data == nullptr ? nullptr : static_cast<char*>(tensor.data) + tensor.byte_offset;
    return from_cuda(first, type, shape, strides);
  }
#endif
#if LANESORT_WITH_OPENCL
  if (tensor.device_type == opencl_memory) {
    const auto bytes = static_cast<std::uint64_t>(size_of(type));
    require(tensor.byte_offset % bytes == 0, "the byte offset ", tensor.byte_offset,
            " is no multiple of the ", bytes, " bytes of ", type);
    return from_opencl(static_cast<_cl_mem*>(tensor.data), type, shape, strides,
                       static_cast<std::int64_t>(tensor.byte_offset / bytes));
  }
#endif
  fail(errc::unsupported, "DLPack's device type ", tensor.device_type,
       " is not the memory of a backend that the library was built with");
}

}  // namespace

dtype dtype_of_foreign(const foreign_type& type) {
  const auto bytes = static_cast<std::size_t>(type.bits / 8) * static_cast<std::size_t>(type.lanes);
  if (type.bits % 8 != 0 || !std::has_single_bit(bytes) || bytes > 16) {
    fail(errc::unsupported, "an element of ", type.lanes, " x ", type.bits,
         " bits is not of 1, 2, 4, 8 or 16 bytes");
  }
  if (type.lanes == 1 && bytes <= 8) {
    if (type.code == signed_code) return widened(dtype::int8, bytes);
    if (type.code == unsigned_code) return widened(dtype::uint8, bytes);
    if (type.code == float_code && bytes == 2) return dtype::float16;
    if (type.code == float_code && bytes == 4) return dtype::float32;
    if (type.code == float_code && bytes == 8) return dtype::float64;
    if (type.code == bfloat_code && bytes == 2) return dtype::bfloat16;
    if (type.code == bool_code && bytes == 1) return dtype::boolean;
  }
  return widened(dtype::bytes1, bytes);
}

void check_foreign_version(std::uint32_t major) {
  if (major != 1)
    fail(errc::unsupported, "from_dlpack: the tensor is of DLPack ", major, ", not of DLPack 1");
}

any_view borrow_foreign(const foreign_tensor& tensor) {
  return named("from_dlpack", [&] { return borrow(tensor); });
}

}  // namespace lanesort::detail
