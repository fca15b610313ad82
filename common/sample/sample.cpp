// Plans `sample` and `sample_probabilities`; see kernels/sample/sampling.h.

#include "common/sample/sample.hpp"

#include <algorithm>
#include <bit>

#include "common/arithmetic.hpp"
#include "common/elementwise/copy.hpp"
#include "common/elementwise/per_lane.hpp"
#include "common/layout/layout.hpp"
#include "common/sample/kernels.hpp"
#include "common/sample/tuning.hpp"

namespace lanesort::detail {
namespace {

// The kernels read contiguous lanes, so other logits are copied.
any_view with_contiguous_lanes(plan& out, const any_view& logits, int axis) {
  if (logits.strides()[axis] == 1 || logits.shape()[axis] <= 1) return logits;
  any_view copy = out.scratch_view(logits.dtype(), logits.transpose(axis, -1).shape()).transpose(axis, -1);
  plan_copy(out, logits, copy);
  return copy;
}

// Which routes a lane may take, as far as the options' numbers tell. `read_rule` in the survey decides.
struct possible_routes {
  bool filters;
  bool sieve;
};

possible_routes routes_of(const sample_options& options, u32 length, u32 most_gathered) {
  const auto may = [](const auto& option, auto test) {
    return option.entries() != nullptr || test(option.number());
  };
  const auto must = [](const auto& option, auto test) {
    return option.entries() == nullptr && test(option.number());
  };
  const auto is_greedy = [](float temperature) { return temperature < 0x1p-126F; };
  const bool cuts = may(options.top_k, [&](i64 k) { return k > 0 && k < length; }) ||
                    may(options.top_p, [](float p) { return p < 1; }) ||
                    may(options.min_p, [](float min_p) { return std::bit_cast<i32>(min_p) > 0; });
  const bool gathers = must(options.temperature, is_greedy) ||
                       must(options.top_k, [&](i64 k) { return k > 0 && k <= most_gathered; });
  return {cuts || may(options.temperature, is_greedy), cuts && !gathers};
}

// How a call's lanes are shared out. Lanes are sampled `batch` at a time, and all batches are split alike.
struct sampling_split {
  vocabulary tokens;
  u32 most_gathered;
  bool sieves;
  u32 threads;  // of the sieve and the draw
  u32 chunk_shift;
  u32 list_capacity;
  u32 partner_shift;
  u32 records_at;
  u64 batch;
};

sampling_split split_of(const device_profile& device, const sampling_operands& given,
                        const sample_options& options, u32 length, u64 lanes) {
  const sampling_tuning& tuning = sampling_tunings[device.row];
  const u32 groups = groups_in(length);
  sampling_split split{.tokens = {.length = length,
                                  .order = static_cast<u8>(options.order),
                                  .has_raw_sums = options.raw_logprobs && given.logprobs_out != nullptr,
                                  .is_short = length <= tuning.short_lane}};
  split.threads = std::bit_floor(std::clamp<u32>(length / tuning.thread_tokens, WARP,
                                                 std::min(tuning.lane_threads, device.max_threads)));
  while (sampling_shared_bytes(split.threads, BIN_ARRAYS) > device.shared_bytes) split.threads /= 2;

  // ROUTE_GATHER reads about k groups, so it gains little once k is most of them. It lists them in an array
  // of bins.
  split.most_gathered = std::min({tuning.most_gathered, groups / 2, 3 * split.threads});
  const possible_routes routes = routes_of(options, length, split.most_gathered);
  split.sieves = routes.sieve && !split.tokens.is_short;

  // A chunk has at least as many groups as its block has warps, and `draw_token` needs a thread for each
  // chunk.
  const u64 chunks = std::min<u64>({u64{device.compute_units} * tuning.blocks_per_unit / lanes,
                                    groups / (split.threads / WARP), split.threads, MAX_SIEVE_CHUNKS});
  split.chunk_shift = split.sieves && chunks > 1 ? log2_down(chunks) : 0;

  const sampling_scratch at = lay_out_sampling(length);
  split.tokens.lane_bytes = at.sure;
  if (routes.filters && !split.tokens.is_short) {
    const u32 capacity = std::max(length / 8, std::min(length, tuning.least_capacity));
    split.list_capacity = round_up(capacity + (u32{TASK_STEP_GROUPS * GROUP_TOKENS / 2} << split.chunk_shift),
                                   QUAD * MAX_SIEVE_CHUNKS);
    split.tokens.lane_bytes = at.list + 8 * split.list_capacity;
  }

  // Multiprocessors that would be idle during the draw stand by to share the rounds that read a lane.
  const u64 partners = std::min<u64>(
      {device.compute_units / lanes, groups / tuning.partner_groups, u64{1} << split.chunk_shift});
  if (split.sieves && device.has_forward_progress && partners > 1) {
    split.partner_shift = log2_down(partners);
    split.records_at = split.tokens.lane_bytes;
    split.tokens.lane_bytes += (SHARED_ROUNDS + 1) * 4 * record_words(split.threads);
  }

  // Within 2^32 tokens, a batch's tasks and threads can be numbered in 31 bits.
  const i64 fitting = std::min(tuning.scratch_bytes, device.max_allocation) / split.tokens.lane_bytes;
  split.batch =
      std::clamp<u64>(std::min(static_cast<u64>(fitting), (u64{1} << 25) / std::max(groups, 1U)), 1, lanes);
  return split;
}

// Cuts the lanes into tasks of a multiple of TASK_STEP_GROUPS groups, and returns them with the grid that
// gives each to `task_threads` threads. The tasks just fit a whole number of waves, since a few more would
// run on a device that is otherwise idle.
std::pair<group_tasks, grid_shape> tasks_of(const device_profile& device, u32 length, u32 lanes,
                                            u32 task_threads, u32 tasks_per_unit) {
  const sampling_tuning& tuning = sampling_tunings[device.row];
  const u32 batches = std::max(1U, divide_up<u32>(groups_in(length), TASK_STEP_GROUPS));
  const u64 resident = u64{device.compute_units} * tasks_per_unit;
  const u64 waves = divide_up(u64{lanes} * batches, resident * tuning.task_batches);
  const u32 task_batches =
      divide_up(batches, static_cast<u32>(std::clamp<u64>(resident * waves / lanes, 1, batches)));
  const u32 per_lane = divide_up(batches, task_batches),
            threads = std::min(tuning.task_threads, device.max_threads);
  return {{lanes * per_lane, per_lane, divisor_of(per_lane), task_batches * TASK_STEP_GROUPS},
          {divide_up(lanes * per_lane, threads / task_threads), threads}};
}

}  // namespace

void plan_sampling(plan& out, const sampling_operands& given, const sample_options& options) {
  const scratch_scope scope(out);
  const device_profile& device = out.device;
  const sampling_tuning& tuning = sampling_tunings[device.row];
  const int axis = checked_axis(options.axis.list()[0], given.logits->rank());
  const axis_set lane = axis_set().set(static_cast<std::size_t>(axis));
  const any_view logits = with_contiguous_lanes(out, *given.logits, axis);
  const int bytes = size_of(logits.dtype()), bfloat = logits.dtype() == dtype::bfloat16;

  dims lanes_shape = logits.shape();
  const auto length = static_cast<u32>(std::exchange(lanes_shape[axis], 1));
  const layout shape = collapse(lanes_shape,
                                {&logits.strides(), &given.out->strides(),
                                 given.logprobs_out != nullptr ? &given.logprobs_out->strides() : nullptr},
                                lane);
  const u64 lanes = lane_count(shape);
  const sampling_split split = split_of(device, given, options, length, lanes);

  const auto place = [&](const auto& operand) { return plan_per_lane(out, logits, operand, lane); };
  const placed_per_lane temperature = place(options.temperature), top_k = place(options.top_k),
                        top_p = place(options.top_p), min_p = place(options.min_p),
                        uniforms = given.uniforms != nullptr ? place(*given.uniforms) : placed_per_lane{};
  const sampling_scratch at = lay_out_sampling(length);
  const region scratch = out.scratch(static_cast<i64>(split.batch) * split.tokens.lane_bytes);
  const region input = logits.empty() ? region{} : region_of(logits), output = region_of(*given.out);
  const auto out_bytes = static_cast<u8>(size_of(given.out->dtype()));

  for (u64 first_lane = 0; first_lane < lanes; first_lane += split.batch) {
    const auto batch = static_cast<u32>(std::min(split.batch, lanes - first_lane));
    const auto [surveys, survey_grid] =
        tasks_of(device, length, batch, device.has_subgroups ? WARP : 1, tuning.surveys_per_unit);
    out.add(survey_logits_kernel, {bytes, bfloat}, survey_grid,
            {shape, temperature.operand, top_k.operand, top_p.operand, min_p.operand, first_lane,
             split.tokens, surveys, split.most_gathered},
            {input, temperature.memory, top_k.memory, top_p.memory, min_p.memory, scratch});
    if (split.sieves) {
      const u32 sample_step = divide_up(groups_in(length) * SAMPLED_IN_GROUP / QUAD, tuning.sample_quads);
      out.add(
          sieve_logits_kernel, {bytes, bfloat},
          {u64{batch} << split.chunk_shift, split.threads, sampling_shared_bytes(split.threads, 1)},
          {split.tokens, at, split.chunk_shift, split.list_capacity, split.records_at, sample_step,
           tuning.deviations,
           static_cast<float>(SAMPLED_OCTAVES) / static_cast<float>(WEIGHT_BINS_PER_THREAD * split.threads)},
          {input, scratch});
    }
    const u64 draws = u64{batch} << split.partner_shift;
    const bool alone = device.has_subgroups && draws <= device.compute_units;
    out.add(draw_token_kernel, {bytes, bfloat, alone},
            {draws, split.threads, sampling_shared_bytes(split.threads, BIN_ARRAYS)},
            {uniforms.operand, first_lane, split.tokens, at, split.chunk_shift, split.list_capacity,
             split.records_at, static_cast<u8>(split.partner_shift),
             given.uniforms != nullptr ? out_bytes : u8{0}, given.logprobs_out != nullptr, split.sieves},
            {input, uniforms.memory, scratch, output, region_if(given.logprobs_out)});
    if (given.uniforms == nullptr) {
      const auto [writes, write_grid] = tasks_of(device, length, batch, WARP, tuning.writes_per_unit);
      out.add(write_probabilities_kernel, {bytes, bfloat, out_bytes}, write_grid,
              {given.out->strides()[axis], split.tokens, writes}, {input, scratch, output});
    }
  }
}

}  // namespace lanesort::detail
