#include "tests/support/host_array.hpp"

#include <doctest/doctest.h>

#include <bit>
#include <numeric>
#include <thread>

#include "common/failure.hpp"

namespace lanesort::test {
namespace {

static_assert(std::endian::native == std::endian::little, "an element's bits are the low bytes of a u64");

template <class T>
T load(const void* source) {
  T value;
  std::memcpy(&value, source, sizeof value);
  return value;
}

}  // namespace

long double value_of(dtype type, u64 bits) {
  switch (type) {
#define LANESORT_VALUE(name, T) \
  case dtype::name: return static_cast<long double>(load<T>(&bits));
    LANESORT_INTEGER_TYPES(LANESORT_VALUE)
    LANESORT_FLOAT_TYPES(LANESORT_VALUE)
#undef LANESORT_VALUE
    case dtype::boolean: return bits != 0 ? 1 : 0;
    default: return static_cast<long double>(bits);
  }
}

u64 bits_of(dtype type, double value) {
  switch (type) {
    case dtype::boolean: return value != 0 ? 1 : 0;
    case dtype::float16: return half(static_cast<float>(value)).bits;
    case dtype::bfloat16: return bfloat16(static_cast<float>(value)).bits;
    case dtype::float32: return std::bit_cast<std::uint32_t>(static_cast<float>(value));
    case dtype::float64: return std::bit_cast<u64>(value);
    default: return static_cast<u64>(static_cast<i64>(value));
  }
}

i64 count_of(const dims& shape) {
  return std::accumulate(shape.begin(), shape.end(), i64{1}, std::multiplies());
}

void in_parallel(i64 count, const std::function<void(i64, i64)>& body) {
  const i64 parts = std::min<i64>(count >> 18, std::thread::hardware_concurrency());
  if (parts < 2) return body(0, count);
  std::vector<std::jthread> threads;
  for (i64 part = 0; part < parts; ++part) {
    threads.emplace_back(body, count * part / parts, count * (part + 1) / parts);
  }
}

host_array::host_array(dtype type, const dims& shape)
    : type_(type),
      shape_(shape),
      width_(size_of(type)),
      bytes_(static_cast<std::size_t>(count_of(shape) * width_)) {}

u64 host_array::bits(i64 index) const {
  switch (width_) {
    case 1: return load<std::uint8_t>(data(index));
    case 2: return load<std::uint16_t>(data(index));
    case 4: return load<std::uint32_t>(data(index));
    default: return load<u64>(data(index));
  }
}

void host_array::set_bits(i64 index, u64 bits) {
  std::memcpy(data(index), &bits, static_cast<std::size_t>(std::min<i64>(width_, 8)));
}

host_array host_array::as(dtype type, const dims& shape) const {
  REQUIRE((size_of(type) == width_ && count_of(shape) == size()));
  host_array result = *this;
  result.type_ = type;
  result.shape_ = shape;
  return result;
}

host_array host_array::converted(dtype type) const {
  host_array result(type, shape_);
  for (i64 i = 0; i < size(); ++i) result.set_value(i, static_cast<double>(value(i)));
  return result;
}

bool check_same(const char* what, const host_array& got, const host_array& wanted) {
  REQUIRE_MESSAGE((got.type() == wanted.type() && got.size() == wanted.size()), doctest::String(what));
  const i64 width = size_of(got.type());
  const auto bytes = static_cast<std::size_t>(got.size() * width);
  std::string difference;
  if (bytes != 0 && std::memcmp(got.data(), wanted.data(), bytes) != 0) {
    const i64 at = (std::mismatch(got.data(), got.data() + bytes, wanted.data()).first - got.data()) / width;
    difference = detail::describe(what, " of shape ", got.shape(), ": element ", at, " is ", got.value(at),
                                  ", not ", wanted.value(at), std::hex, " (bits 0x", got.bits(at), ", not 0x",
                                  wanted.bits(at), ")");
  }
  CHECK_MESSAGE(difference.empty(), difference);
  return difference.empty();
}

device_array make_array(const queue& q, dtype type, const dims& shape) {
  return detail::allocate(q, type, shape);
}

device_array to_device(const queue& q, const host_array& source) {
  device_array result = make_array(q, source.type(), source.shape());
  upload(q, source.data(), result.elements);
  return result;
}

host_array to_host(const queue& q, const any_view& source) {
  host_array result(source.dtype(), source.shape());
  download(q, source, result.data());
  return result;
}

}  // namespace lanesort::test
