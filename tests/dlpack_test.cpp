// Tensors that arrive through DLPack.

#include "tests/support/refusal.hpp"
#include "tests/support/targets.hpp"

#if __has_include(<dlpack/dlpack.h>)

#include <lanesort/dlpack.hpp>

#include <array>

namespace lanesort::test {
namespace {

// The tensor of shape [2, 3] that starts one element into `memory`.
DLTensor tensor_in(const array<std::int32_t>& memory) {
  static std::array<std::int64_t, 2> shape{2, 3};
  return {.data = memory.memory().handle,
          .device = {memory.memory().backend == backend::cuda ? kDLCUDA : kDLOpenCL, 0},
          .ndim = 2,
          .dtype = {kDLInt, 32, 1},
          .shape = shape.data(),
          .strides = nullptr,
          .byte_offset = sizeof(std::int32_t)};
}

TEST_CASE("dlpack: a tensor is sorted where it lies") {
  on_each_device([](const target& on) {
    const auto memory = upload(on.q, std::vector<std::int32_t>{99, 5, -1, 3, 0, 9, -7, -99});
    DLTensor tensor = tensor_in(memory);
    sort(on.q, from_dlpack(tensor), from_dlpack(tensor));
    CHECK(download(on.q, memory) == std::vector<std::int32_t>{99, -1, 3, 5, -7, 0, 9, -99});

    std::array<std::int64_t, 2> column_major{1, 2};
    tensor.strides = column_major.data();
    sort(on.q, from_dlpack(tensor), from_dlpack(tensor));
    CHECK(download(on.q, memory) == std::vector<std::int32_t>{99, -1, -7, 0, 3, 5, 9, -99});
  });
}

TEST_CASE("dlpack: element types") {
  on_each_device([](const target& on) {
    const array<std::int32_t> memory(on.q, {32});
    const auto type_of = [&](std::uint8_t code, std::uint8_t bits, std::uint16_t lanes = 1) {
      DLTensor tensor = tensor_in(memory);
      tensor.byte_offset = 0;
      tensor.dtype = {code, bits, lanes};
      return from_dlpack(tensor).dtype();
    };
    constexpr std::uint8_t bool_code = 6;  // kDLBool, from DLPack 0.8 on
    CHECK(type_of(kDLInt, 8) == dtype::int8);
    CHECK(type_of(kDLUInt, 64) == dtype::uint64);
    CHECK(type_of(kDLFloat, 16) == dtype::float16);
    CHECK(type_of(kDLFloat, 32) == dtype::float32);
    CHECK(type_of(kDLFloat, 64) == dtype::float64);
    CHECK(type_of(kDLBfloat, 16) == dtype::bfloat16);
    CHECK(type_of(bool_code, 8) == dtype::boolean);
    CHECK(type_of(kDLComplex, 64) == dtype::bytes8);
    CHECK(type_of(kDLFloat, 32, 4) == dtype::bytes16);
    check_refusal(errc::unsupported, {"from_dlpack", "3 x 32 bits"}, [&] { type_of(kDLFloat, 32, 3); });
    check_refusal(errc::unsupported, {"from_dlpack", "1 x 4 bits"}, [&] { type_of(kDLInt, 4); });
  });
}

TEST_CASE("dlpack: a versioned tensor keeps its read-only flag") {
  // Laid out as DLManagedTensorVersioned, which Debian 12's header lacks.
  struct versioned {
    struct {
      std::uint32_t major, minor;
    } version;
    std::uint64_t flags;
    DLTensor dl_tensor;
  };
  on_each_device([](const target& on) {
    const auto memory = upload(on.q, std::vector<std::int32_t>{99, 5, -1, 3, 0, 9, -7});
    const any_view constant = from_dlpack(versioned{{1, 1}, 1, tensor_in(memory)});
    check_refusal({"sort: ", "read-only"}, [&] { sort(on.q, constant, constant); });
    const any_view writable = from_dlpack(versioned{{1, 0}, 2, tensor_in(memory)});
    sort(on.q, constant, writable);
    CHECK(download(on.q, memory) == std::vector<std::int32_t>{99, -1, 3, 5, -7, 0, 9});
    check_refusal(errc::unsupported, {"from_dlpack", "DLPack 2"}, [&] {
      from_dlpack(versioned{{2, 0}, 0, tensor_in(memory)});
    });
  });
}

TEST_CASE("dlpack: refusals") {
  on_each_device([](const target& on) {
    const array<std::int32_t> memory(on.q, {8});
    DLTensor tensor = tensor_in(memory);
    tensor.device.device_type = kDLCPU;
    check_refusal(errc::unsupported, {"from_dlpack", "device type 1"}, [&] { from_dlpack(tensor); });
    tensor = tensor_in(memory);
    tensor.byte_offset = 2;
    check_refusal({"from_dlpack", "no multiple of the 4 bytes"}, [&] { from_dlpack(tensor); });
    tensor = tensor_in(memory);
    tensor.ndim = 17;
    check_refusal({"from_dlpack", "rank 17"}, [&] { from_dlpack(tensor); });
    tensor = tensor_in(memory);
    tensor.data = nullptr;
    check_refusal({"from_dlpack", "null"}, [&] { from_dlpack(tensor); });
  });
}

}  // namespace
}  // namespace lanesort::test

#else

TEST_CASE("dlpack: needs DLPack's header" * doctest::skip()) {}

#endif
