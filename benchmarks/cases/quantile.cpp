// kth_value, with int64 indices. Settings: k (the middle).
// quantile, linear for floats and lower for integers. Settings: quantiles (1, the median; 5 are 0.05, 0.25,
// 0.5, 0.75 and 0.95; any other count is evenly spaced).

#include <bit>
#include <cmath>

#include "benchmarks/trial.hpp"

namespace lanesort::bench {
namespace {

dims with_entries(const trial& t, i64 entries) {
  return detail::entries_shape(t.task.shape, t.task.axis, entries);
}

bool has_rank(trial& t, const any_view& keys, i64 k, const any_view& found, const any_view& indices) {
  const auto lanes = static_cast<u64>(found.size());
  return t.on.sum("count_ranks", keys.size(), {type_code(t.task.type), t.lane_length(), t.lane_stride()},
                  {keys, found, indices}) == lanes * (lanes + 1) / 2 * static_cast<u64>(k);
}

// PyTorch's fastest way to the middle key: `median` for short lanes or a single one, and else `kthvalue`.
void time_torch_median(trial& t) {
  const std::string axis = std::to_string(t.task.axis);
  if (element_count(t.task.shape) == t.lane_length()) return t.time_torch("torch.median(x0)");
  if (t.lane_length() <= 4096) return t.time_torch("torch.median(x0, dim=" + axis + ")");
  t.time_torch("torch.kthvalue(x0, " + std::to_string((t.lane_length() + 1) / 2) + ", dim=" + axis + ")");
}

void run_kth_value(trial& t) {
  const i64 k = t.setting("k", (t.lane_length() + 1) / 2);
  const strided_input keys = t.laid_out_input();
  const any_view found = t.output(with_entries(t, 1), t.task.type);
  const any_view indices = t.output(found.shape(), dtype::int64);
  t.time([&](const queue& q) { kth_value(q, keys.given, k, found, indices, {.axis = t.task.axis}); });
  t.check([&] { return has_rank(t, keys.dense, k, found, indices); });
  time_torch_median(t);
}

// Each quantile must lie where it should between two k-th values, whose own ranks are counted.
bool are_quantiles(trial& t, const any_view& keys, const std::vector<double>& quantiles,
                   const any_view& out) {
  const dims shape = with_entries(t, 1);
  const any_view low = t.spare(shape, t.task.type), high = t.spare(shape, t.task.type);
  const any_view last = t.spare(shape, t.task.type), indices = t.spare(shape, dtype::int64);
  const auto find = [&](double rank, const any_view& found) {
    const i64 k = static_cast<i64>(rank) + 1;
    kth_value(t.q, keys, k, found, indices, {.axis = t.task.axis});
    return has_rank(t, keys, k, found, indices);
  };
  const auto last_rank = static_cast<double>(t.lane_length() - 1);
  bool right = find(last_rank, last);
  for (i64 entry = 0; right && entry < std::ssize(quantiles); ++entry) {
    const double rank = quantiles[static_cast<std::size_t>(entry)] * last_rank;
    const job_numbers numbers{type_code(t.task.type), t.lane_stride(), std::ssize(quantiles), entry,
                              std::bit_cast<std::int32_t>(static_cast<float>(rank - std::floor(rank)))};
    right = find(std::floor(rank), low) && find(std::ceil(rank), high) &&
            t.on.sum("check_quantile", low.size(), numbers, {out, low, high, last}) == 0;
  }
  return right;
}

// PyTorch's `quantile` sorts, and refuses more than 2^24 elements, so its median is the peer of any count.
void run_quantile(trial& t) {
  const i64 count = t.setting("quantiles", 1);
  std::vector<double> quantiles;
  for (i64 i = 1; i <= count; ++i)
    quantiles.push_back(static_cast<double>(i) / static_cast<double>(count + 1));
  if (count == 5) quantiles = {0.05, 0.25, 0.5, 0.75, 0.95};
  const quantile_options options{t.task.axis,
                                 is_float(t.task.type) ? quantile_method::linear : quantile_method::lower};
  const strided_input keys = t.laid_out_input();
  const any_view out = t.output(with_entries(t, count), t.task.type);
  t.time([&](const queue& q) { quantile(q, keys.given, quantiles, out, options); });
  t.check([&] { return are_quantiles(t, keys.dense, quantiles, out); });
  time_torch_median(t);
}

const family order_statistics([](catalogue& all) {
  all.operations.insert({{"kth_value", run_kth_value}, {"quantile", run_quantile}});
  const auto add = [&](const dims& shape, double ratio, double microseconds) {
    const std::string name = "quantile/f32/" + short_name(shape);
    const std::vector<target> hard{{"torch", 1}};
    all.cases.push_back({name + "/median", {"quantile", shape}, {{{"torch", ratio}}, microseconds, hard}});
    all.cases.push_back({name + "/five",
                         {"quantile", shape, dtype::float32, {{"quantiles", 5}}},
                         {{{"torch", ratio / 1.6}}, 1.6 * microseconds, hard}});
    all.cases.push_back({name + "/kth-value", {"kth_value", shape}, {hard, 0, hard}});
  };
  add({4096, 65536}, 10, 549);
  add({1 << 20, 128}, 16, 513);
  add({1 << 24}, 15, 60);
  add({1 << 28}, 15, 470);
});

}  // namespace
}  // namespace lanesort::bench
