// A program's macros survive transform.cuh, and it gains none but the library's prefixed ones.
#define FUNCTION 1
#define WARP 64
#include <lanesort/transform.cuh>
static_assert(FUNCTION == 1 && WARP == 64);
#if defined(UNROLL) || defined(ROLLED) || defined(HAS_PTX) || defined(__global) || defined(BEGIN_COMMON)
#error "transform.cuh leaks a macro"
#endif

#include "tests/transform_functors.hpp"

namespace lanesort::test {
namespace {

struct scale {
  float factor;
  __device__ float operator()(float a) const { return a * factor; }
};

struct choose {
  __device__ float operator()(bool a, float b, std::int8_t c) const { return a ? b : c; }
};

struct compare {
  __device__ bool operator()(std::int64_t a, std::uint16_t b) const { return a % 65536 < b; }
};

struct mirror {
  __device__ point operator()(point a) const { return {a.y, a.x}; }
};

}  // namespace

void scale_on_cuda(const queue& q, float factor, const any_view& a, const any_view& out) {
  transform(q, scale{factor}, view<const half>(a), view<half>(out));
}

void choose_on_cuda(const queue& q, const any_view& a, const any_view& b, const any_view& c,
                    const any_view& out) {
  transform(q, choose{}, view<bool>(a), view<bfloat16>(b), view<std::int8_t>(c), view<float>(out));
}

void compare_on_cuda(const queue& q, const any_view& a, const any_view& b, const any_view& out) {
  transform(q, compare{}, view<std::int64_t>(a), view<std::uint16_t>(b), view<bool>(out));
}

void mirror_on_cuda(const queue& q, const view<point>& a, const view<point>& out) {
  transform(q, mirror{}, a, out);
}

}  // namespace lanesort::test
