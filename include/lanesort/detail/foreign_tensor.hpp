#pragma once

#include <lanesort/view.hpp>

#include <cstdint>

namespace lanesort::detail {

// DLPack's structs as plain numbers, so that the library builds without DLPack's header.
struct foreign_type {
  int code;
  int bits;
  int lanes;
};

struct foreign_tensor {
  void* data;
  std::uint64_t byte_offset;
  int device_type;
  foreign_type type;
  int rank;
  const std::int64_t* shape;
  const std::int64_t* strides;  // null if dense
};

LANESORT_API dtype dtype_of_foreign(const foreign_type& type);
LANESORT_API any_view borrow_foreign(const foreign_tensor& tensor);

// Throws on a major version whose structs may be laid out otherwise.
LANESORT_API void check_foreign_version(std::uint32_t major);

}  // namespace lanesort::detail
