// segmented_reduce, segmented_top_k, compact, and top-k with a mask. Offsets and indices have 32 bits.
// Settings: those of offsets.hpp; k (10); permille (500), the share of a mask that is true.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "benchmarks/offsets.hpp"
#include "benchmarks/trial.hpp"

namespace lanesort::bench {
namespace {

array<int> input_offsets(trial& t, const std::vector<int>& bounds) {
  t.result.bytes += 4 * std::ssize(bounds);
  t.result.note = std::to_string(bounds.size() - 1) + " segments";
  return upload(t.q, bounds);
}

any_view input_mask(trial& t, const dims& shape) {
  any_view mask = t.spare(shape, dtype::boolean);
  t.on.launch("fill_mask", mask.size(), {t.setting("permille", 500)}, {mask});
  t.result.bytes += mask.size();
  return mask;
}

std::vector<std::byte> bytes_of(const trial& t, const any_view& dense) {
  std::vector<std::byte> bytes(static_cast<std::size_t>(dense.size() * size_of(dense.dtype())));
  download(t.q, dense, bytes.data());
  return bytes;
}

bool are_sums(const std::vector<float>& x, const std::vector<int>& bounds, const std::vector<float>& sums) {
  const std::size_t columns = sums.size() / (bounds.size() - 1);
  for (std::size_t i = 0; i < sums.size(); ++i) {
    double sum = 0, magnitude = 0;
    for (int row = bounds[i / columns]; row < bounds[i / columns + 1]; ++row) {
      const double term = x[static_cast<std::size_t>(row) * columns + i % columns];
      sum += term;
      magnitude += std::abs(term);
    }
    if (std::isfinite(magnitude) && !(std::abs(sums[i] - sum) <= 0x1p-19 * magnitude)) return false;
  }
  return true;
}

void run_segmented_reduce(trial& t) {
  if (t.task.type != dtype::float32) throw std::invalid_argument("segmented_reduce is timed on f32 alone");
  const std::vector<int> bounds = draw_offsets(t);
  const array<int> offsets = input_offsets(t, bounds);
  dims shape = t.task.shape;
  shape[0] = offsets.size() - 1;
  const any_view x = t.input(), out = t.output(shape, t.task.type);
  t.time([&](const queue& q) { segmented_reduce(q, x, offsets, out); });
  t.check([&] { return are_sums(download(t.q, view<float>(x)), bounds, download(t.q, view<float>(out))); });
#if LANESORT_WITH_CUDA
  if (t.wants("cub")) t.time_peer("cub", cub_segmented_sum(t.q, x, offsets, out));
#endif
}

// `operands` are the buffers of kernels/check_segment_top_k.cl.
bool is_top_k(trial& t, job_buffers operands, bool counts_from_segment) {
  const any_view &keys = operands.begin()[0], &chosen = operands.begin()[1];
  const i64 segments = operands.begin()[3].size() - 1;
  const job_numbers numbers{type_code(keys.dtype()), chosen.size() / segments, segments, counts_from_segment};
  return t.on.sum("check_segment_top_k", chosen.size(), numbers, operands) ==
         t.on.sum("count_segment_top_k", keys.size(), numbers, operands);
}

void run_segmented_top_k(trial& t) {
  const array<int> offsets = input_offsets(t, draw_offsets(t));
  const dims shape{offsets.size() - 1, t.setting("k", 10)};
  const any_view keys = t.input(), chosen = t.output(shape, t.task.type),
                 indices = t.output(shape, dtype::int32);
  top_k_options options;
  if (t.task.settings.contains("permille")) options.valid = input_mask(t, keys.shape());
  t.time([&](const queue& q) { segmented_top_k(q, keys, offsets, chosen, indices, options); });
  t.check([&] {
    return is_top_k(t, {keys, chosen, indices, offsets, options.valid.value_or(any_view())}, false);
  });

  const any_view values = t.spare(keys.shape(), dtype::int32), sorted = t.spare(keys.shape(), t.task.type);
  const any_view moved = t.spare(keys.shape(), dtype::int32);
  t.time_peer("sort", {[&] { segmented_sort_by_key(t.q, keys, values, offsets, sorted, moved); }, {}});
}

void run_masked_top_k(trial& t) {
  if (t.lane_stride() != 1) throw std::invalid_argument("masked_top_k works along the last axis");
  dims shape = t.task.shape;
  shape[shape.size() - 1] = std::min(t.setting("k", 10), t.lane_length());
  const any_view keys = t.input(), valid = input_mask(t, keys.shape());
  const any_view chosen = t.output(shape, t.task.type), indices = t.output(shape, dtype::int32);
  t.time([&](const queue& q) { top_k(q, keys, chosen, indices, {.valid = valid}); });
  t.check([&] {
    std::vector<int> starts;
    for (i64 start = 0; start <= keys.size(); start += t.lane_length())
      starts.push_back(static_cast<int>(start));
    return is_top_k(t, {keys, chosen, indices, upload(t.q, starts), valid}, true);
  });
  t.time_peer("no-mask", {[&] { top_k(t.q, keys, chosen, indices); }, {}});
}

void run_compact(trial& t) {
  const i64 rows = t.task.shape[0];
  const any_view x = t.input(), keep = input_mask(t, {rows});
  const any_view out = t.output(x.shape(), x.dtype()), count = t.output({1}, dtype::int32);
  t.time([&](const queue& q) { compact(q, x, keep, out, count); });
  const i64 kept = download(t.q, view<int>(count))[0], row_bytes = x.size() / rows * size_of(x.dtype());
  t.result.bytes -= (rows - kept) * row_bytes;
  t.check([&] {
    const std::vector<std::byte> from = bytes_of(t, x), mask = bytes_of(t, keep), to = bytes_of(t, out);
    i64 next = 0;
    for (i64 row = 0; row < rows; ++row) {
      if (mask.begin()[row] == std::byte{0}) continue;
      if (std::memcmp(from.data() + row * row_bytes, to.data() + next++ * row_bytes,
                      static_cast<std::size_t>(row_bytes)) != 0)
        return false;
    }
    return next == kept;
  });
#if LANESORT_WITH_CUDA
  if (t.wants("cub")) t.time_peer("cub", cub_select_flagged(t.q, x, keep, out, count));
#endif
}

using settings = std::map<std::string, i64>;
constexpr i64 elements = i64{1} << 25;

void add_segment_cases(catalogue& all, const std::string& lengths, const settings& drawn, bool is_equal) {
  const goals reducing{{{"floor", 1 / 1.6}, {"cub", 1}}};
  all.cases.push_back({"segmented-reduce/f32/2^25/" + lengths,
                       {"segmented_reduce", {elements}, dtype::float32, drawn},
                       reducing});
  if (!is_equal) {
    all.cases.push_back({"segmented-reduce/f32/2^25x3/" + lengths,
                         {"segmented_reduce", {elements, 3}, dtype::float32, drawn},
                         reducing});
  }
  // The k results of a shorter segment would be more to write than its sort.
  if (drawn.at("longest") < 10) return;
  all.cases.push_back({"segmented-top-k/f32/2^25/" + lengths,
                       {"segmented_top_k", {elements}, dtype::float32, drawn},
                       {{{"sort", 4.0}}}});
}

const family segments_and_masks([](catalogue& all) {
  all.operations.insert({{"segmented_reduce", run_segmented_reduce},
                         {"segmented_top_k", run_segmented_top_k},
                         {"masked_top_k", run_masked_top_k},
                         {"compact", run_compact}});
  add_segment_cases(all, "1-to-2000", {{"longest", 2000}}, false);
  add_segment_cases(all, "zipf1-to-2^16", {{"zipf", 1}, {"longest", 1 << 16}}, false);
  add_segment_cases(all, "zipf2-to-2^20", {{"zipf", 2}, {"longest", 1 << 20}}, false);
  for (const i64 length : {1, 4, 32, 256, 512, 1 << 13, 1 << 20, 1 << 25}) {
    add_segment_cases(all, "each-" + short_name(dims(length)), {{"shortest", length}, {"longest", length}},
                      true);
  }

  const auto add_masked = [&](const dims& shape, i64 k, i64 percent) {
    all.cases.push_back({"masks/top-k/f32/" + short_name(shape) + "/k" + std::to_string(k) + "/" +
                             std::to_string(percent) + "%",
                         {"masked_top_k", shape, dtype::float32, {{"k", k}, {"permille", 10 * percent}}},
                         {{{"no-mask", 1 / 1.4}}}});
  };
  for (const i64 percent : {1, 50, 99}) {
    all.cases.push_back({"masks/compact/u32/2^25/" + std::to_string(percent) + "%",
                         {"compact", {elements}, dtype::uint32, {{"permille", 10 * percent}}},
                         {{{"cub", 1}}}});
    add_masked({512, 65536}, 100, percent);
    add_masked({elements}, 10, percent);
  }
  add_masked({64, 151936}, 50, 50);
  add_masked({131072, 256}, 8, 50);
});

}  // namespace
}  // namespace lanesort::bench
