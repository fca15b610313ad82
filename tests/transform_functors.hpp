#pragma once

// The CUDA side of transform_test.cpp, which says what each computes.

#include <lanesort/lanesort.hpp>

namespace lanesort::test {

struct point {
  double x, y;
};

void scale_on_cuda(const queue& q, float factor, const any_view& a, const any_view& out);
void choose_on_cuda(const queue& q, const any_view& a, const any_view& b, const any_view& c,
                    const any_view& out);
void compare_on_cuda(const queue& q, const any_view& a, const any_view& b, const any_view& out);
void mirror_on_cuda(const queue& q, const view<point>& a, const view<point>& out);

}  // namespace lanesort::test
