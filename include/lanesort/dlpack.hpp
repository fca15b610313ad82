#pragma once

// Borrows the tensors of any library that speaks DLPack. This header alone needs DLPack's, 0.5 or later.

#include <dlpack/dlpack.h>
#include <lanesort/detail/foreign_tensor.hpp>
#include <lanesort/lanesort.hpp>

namespace lanesort {

/// A view of a tensor in CUDA or OpenCL memory. Nothing is copied, owned or waited for. An element type that
/// is no key type, such as a complex number, becomes opaque bytes and may serve as a value.
inline any_view from_dlpack(const DLTensor& tensor) {
  return detail::borrow_foreign({tensor.data,
                                 tensor.byte_offset,
                                 static_cast<int>(tensor.device.device_type),
                                 {tensor.dtype.code, tensor.dtype.bits, tensor.dtype.lanes},
                                 tensor.ndim,
                                 tensor.shape,
                                 tensor.strides});
}

/// The same for a `DLManagedTensorVersioned`, whose view is read-only if its flags say so. It is a template
/// so that this header compiles with a DLPack older than that struct.
template <class Versioned, class = decltype(Versioned::version), class = decltype(Versioned::flags)>
any_view from_dlpack(const Versioned& managed) {
  constexpr unsigned read_only_flag = 1;  // DLPACK_FLAG_BITMASK_READ_ONLY
  detail::check_foreign_version(managed.version.major);
  const any_view borrowed = from_dlpack(managed.dl_tensor);
  return (managed.flags & read_only_flag) != 0 ? borrowed.as_read_only() : borrowed;
}

}  // namespace lanesort
