#include "common/layout/overlap.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <span>
#include <utility>

#include "common/layout/region.hpp"
#include "common/layout/shapes.hpp"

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

// The product of two numbers below 2^63 fits.
__extension__ using wide = __int128;

// The x in [0, modulus) with value * x = 1 modulo `modulus`, for coprime numbers, by Euclid's algorithm.
i64 inverse_modulo(i64 value, i64 modulus) {
  i64 x = 1;
  for (i64 rest = modulus, next_x = 0; rest != 0;) {
    const i64 quotient = value / rest;
    value = std::exchange(rest, value - quotient * rest);
    x = std::exchange(next_x, x - quotient * next_x);
  }
  return (x % modulus + modulus) % modulus;
}

// Decides whether a number is a sum of steps, each taken at most so many times. It splits the steps into the
// larger and the smaller ones, at the place that leaves the fewest ways to divide the number between the two.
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
    *at = {step, times};
    ++count_;
  }

  overlap reach(i64 target) { return search({terms_.data(), count_}, target); }

 private:
  struct term {
    i64 step;
    i64 times;
  };
  using terms = std::span<const term>;

  // Every sum of some terms is a multiple of `factor`, and at most `most`.
  struct sums {
    i64 factor = 0;
    i64 most = 0;

    explicit sums(terms some) {
      for (const term& t : some) {
        factor = std::gcd(factor, t.step);
        most += t.step * t.times;
      }
    }
  };

  // What the terms from `cut` on may contribute: `count` numbers from `first` on, `period` apart.
  struct split {
    std::size_t cut;
    wide first, period, count;
  };

  // The target is a multiple of all steps' common factor.
  static split split_at(terms all, std::size_t cut, i64 target) {
    const sums large(all.first(cut)), small(all.subspan(cut));
    const i64 common = std::gcd(large.factor, small.factor), modulus = large.factor / common;
    const wide period = wide{modulus} * small.factor;
    const wide residue =
        wide{target / common} * inverse_modulo(small.factor / common, modulus) % modulus * small.factor;
    const i64 least = std::max<i64>(target - large.most, 0), most = std::min(small.most, target);
    const wide first = least + (residue - least % period + period) % period;
    return {cut, first, period, first > most ? 0 : (most - first) / period + 1};
  }

  overlap search(terms all, i64 target) {
    if (target == 0) return overlap::proven;
    const sums whole(all);
    if (target < 0 || target > whole.most || target % whole.factor != 0) return overlap::none;
    if (all.size() == 1) return overlap::proven;

    split best = split_at(all, 1, target);
    for (std::size_t cut = 2; cut < all.size() && best.count > 1; ++cut) {
      if (const split other = split_at(all, cut, target); other.count < best.count) best = other;
    }
    for (wide i = 0; i < best.count; ++i) {
      if (budget_-- <= 0) return overlap::undecided;
      const auto part = static_cast<i64>(best.first + i * best.period);
      overlap found = search(all.subspan(best.cut), part);
      if (found == overlap::proven) found = search(all.first(best.cut), target - part);
      if (found != overlap::none) return found;
    }
    return overlap::none;
  }

  std::array<term, 2 * max_rank + 1> terms_;  // by falling step
  std::size_t count_ = 0;
  int budget_ = 100000;  // some tens of milliseconds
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

// The views share a byte if some steps up from a's lowest byte and steps down from b's highest add up to the
// distance between those two.
overlap find_overlap(const any_view& a, const any_view& b) {
  if (a.empty() || b.empty() || !same_space(a, b)) return overlap::none;
  const i64 a_bytes = size_of(a.dtype());
  const i64 b_bytes = size_of(b.dtype());
  const i64 unit = std::min(a_bytes, b_bytes);  // Addresses are multiples of their element's size.
  const reach of_a = reach_of(a), of_b = reach_of(b);
  const i64 apart = first_byte(b) - first_byte(a);
  const i64 distance = apart + (of_b.highest + 1) * b_bytes - unit - of_a.lowest * a_bytes;
  if (distance < 0 || apart + of_b.lowest * b_bytes >= (of_a.highest + 1) * a_bytes) return overlap::none;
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
overlap find_self_overlap(const any_view& view) {
  if (is_dense(view)) return overlap::none;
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
    if (const overlap found = sums.reach(target); found != overlap::none) return found;
  }
  return overlap::none;
}

}  // namespace lanesort::detail
