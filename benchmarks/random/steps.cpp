#include "benchmarks/random/steps.hpp"

#include <cmath>

#include "benchmarks/rig.hpp"

namespace lanesort::bench {
namespace {

// Plans a problem at any lane length up to the one that it has memory for. Nothing is launched.
class planner {
 public:
  planner(const queue& q, const problem& task, i64 most)
      : q_(q),
        task_(task),
        keys_(make_array(q, shape_at(most), task.type)),
        keys_out_(make_array(q, shape_at(most), task.type)),
        payload_(make_array(q, shape_at(most), has_narrow_payload() ? dtype::int32 : dtype::int64)) {}

  double scratch_per_key(i64 length) const {
    return static_cast<double>(prepare(q_, [&](const queue& dry) { call(dry, length); })) /
           static_cast<double>(length);
  }

 private:
  bool has_narrow_payload() const { return task_.operation == "top_k" || task_.operation == "sort_by_key"; }

  dims shape_at(i64 length) const {
    dims shape = task_.shape;
    shape[task_.axis] = length;
    return shape;
  }

  void call(const queue& dry, i64 length) const {
    const std::string& name = task_.operation;
    const dims shape = shape_at(length);
    const dims out_shape = shape_at(name == "top_k" ? task_.settings.at("k") : name == "sum" ? 1 : length);
    const any_view keys = keys_->as_strided(shape, dense_strides(shape));
    const any_view out = keys_out_->as_strided(out_shape, dense_strides(out_shape));
    const any_view payload = payload_->as_strided(out_shape, dense_strides(out_shape));
    if (name == "sort") sort(dry, keys, out, {.axis = task_.axis});
    if (name == "argsort") argsort(dry, keys, payload, {.axis = task_.axis});
    if (name == "sort_with_indices") sort_with_indices(dry, keys, out, payload, {.axis = task_.axis});
    if (name == "sort_by_key") sort_by_key(dry, keys, payload, out, payload, {.axis = task_.axis});
    if (name == "top_k") top_k(dry, keys, out, payload, {.axis = task_.axis});
    if (name == "sum") sum(dry, keys, out, {.axis = task_.axis});
  }

  const queue& q_;
  const problem& task_;
  std::shared_ptr<any_view> keys_, keys_out_, payload_;
};

struct jump {
  i64 after;
  double size;
};

// Bisects toward the half in which the scratch for each key changes more.
jump find_jump(const planner& plans, i64 low, i64 high) {
  double at_low = plans.scratch_per_key(low), at_high = plans.scratch_per_key(high);
  while (high - low > 1 && at_low != at_high) {
    const i64 middle = (low + high) / 2;
    const double at_middle = plans.scratch_per_key(middle);
    if (std::abs(at_middle - at_low) > std::abs(at_high - at_middle)) {
      high = middle;
      at_high = at_middle;
    } else {
      low = middle;
      at_low = at_middle;
    }
  }
  // Scratch that stays the same is no step, although each key's share of it falls.
  const double bytes = std::abs(at_high * static_cast<double>(high) - at_low * static_cast<double>(low));
  return {low, bytes < 0.5 ? 0 : std::abs(at_high - at_low)};
}

}  // namespace

// Tables of a fixed size make the scratch for each key drift between steps. The range is searched in parts,
// so that within each a step outweighs that drift.
std::optional<i64> last_length_before_step(const queue& q, const problem& task, i64 least, i64 most) {
  constexpr i64 parts = 8;
  const planner plans(q, task, most);
  jump greatest{0, 0};
  for (i64 part = 0; part < parts; ++part) {
    const jump found =
        find_jump(plans, least + (most - least) * part / parts, least + (most - least) * (part + 1) / parts);
    if (found.size > greatest.size) greatest = found;
  }
  return greatest.size > 0 ? std::optional(greatest.after) : std::nullopt;
}

}  // namespace lanesort::bench
