#include "common/overlap.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>

#include "common/plan.hpp"
#include "common/shapes.hpp"

namespace lanesort::detail {
namespace {

// CUDA has one address space, and OpenCL one for each buffer.
bool same_space(const any_view& a, const any_view& b) {
  return a.memory().backend == b.memory().backend &&
         (a.memory().backend == backend::cuda || a.memory().handle == b.memory().handle);
}

i64 first_byte(const any_view& view) {
  const region place = region_of(view);
  return place.offset +
         (view.memory().backend == backend::cuda ? reinterpret_cast<std::intptr_t>(place.handle) : 0);
}

// Decides whether a number is a sum of steps, each taken at most so many times.
class step_sums {
 public:
  void add(i64 step, i64 times) {
    if (step == 0 || times == 0) return;
    term* const end = terms_.data() + count_;
    term* const at = std::find_if(terms_.data(), end, [&](const term& t) { return t.step <= step; });
    if (at != end && at->step == step) {
      at->times += times;
      return;
    }
    std::move_backward(at, end, end + 1);
    *at = {step, times, 0, 0};
    ++count_;
  }

  bool reach(i64 target) {
    i64 most = 0;
    i64 common_factor = 0;
    for (std::size_t i = count_; i-- > 0;) {
      terms_[i].most_after = most;
      terms_[i].common_factor = common_factor = std::gcd(common_factor, terms_[i].step);
      most += terms_[i].step * terms_[i].times;
    }
    return target >= 0 && target <= most && search(0, target);
  }

 private:
  struct term {
    i64 step;
    i64 times;
    i64 most_after;     // the largest sum of the smaller steps
    i64 common_factor;  // of this step and the smaller ones
  };

  bool search(std::size_t index, i64 target) {
    if (index == count_) return target == 0;
    const term& t = terms_[index];
    if (target % t.common_factor != 0) return false;
    for (i64 times = std::min(t.times, target / t.step);
         times >= 0 && target - times * t.step <= t.most_after && budget_-- > 0; --times) {
      if (search(index + 1, target - times * t.step)) return true;
    }
    return false;
  }

  std::array<term, 2 * max_rank + 1> terms_;  // by falling step
  std::size_t count_ = 0;
  int budget_ = 1000;
};

}  // namespace

bool same_view(const any_view& a, const any_view& b) {
  if (!same_space(a, b) || first_byte(a) != first_byte(b) || a.size() != b.size()) return false;
  const std::optional<dims> strides = strides_as(b, a.shape());
  if (!strides || size_of(a.dtype()) != size_of(b.dtype())) return false;
  for (int axis = 0; axis < a.rank(); ++axis) {
    if (a.shape()[axis] != 1 && a.strides()[axis] != (*strides)[axis]) return false;
  }
  return true;
}

// They meet where steps up from a's lowest byte and steps down from b's highest cover the distance between.
bool overlap(const any_view& a, const any_view& b) {
  if (a.empty() || b.empty() || !same_space(a, b)) return false;
  const i64 a_bytes = size_of(a.dtype());
  const i64 b_bytes = size_of(b.dtype());
  const i64 unit = std::min(a_bytes, b_bytes);  // Addresses are multiples of their element's size.
  const i64 distance = first_byte(b) + (reach_of(b).highest + 1) * b_bytes - unit -
                       (first_byte(a) + reach_of(a).lowest * a_bytes);
  if (distance < 0) return false;
  step_sums sums;
  sums.add(unit, (a_bytes + b_bytes) / unit - 2);
  for (const any_view* view : {&a, &b}) {
    for (int axis = 0; axis < view->rank(); ++axis) {
      const i64 steps = view->shape()[axis] - 1;
      if (steps > 0) sums.add(std::abs(view->strides()[axis]) * size_of(view->dtype()), steps);
    }
  }
  return sums.reach(distance);
}

// Two elements coincide if some steps forward on one axis equal steps either way on the later axes.
bool overlaps_itself(const any_view& view) {
  if (is_dense(view)) return false;
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.shape()[axis] == 1) continue;
    const i64 step = std::abs(view.strides()[axis]);
    step_sums sums;
    sums.add(step, view.shape()[axis] - 2);
    i64 target = -step;
    for (int later = axis + 1; later < view.rank(); ++later) {
      const i64 steps = view.shape()[later] - 1;
      if (steps == 0) continue;
      sums.add(std::abs(view.strides()[later]), 2 * steps);
      target += std::abs(view.strides()[later]) * steps;
    }
    if (sums.reach(target)) return true;
  }
  return false;
}

}  // namespace lanesort::detail
