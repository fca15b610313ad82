// sum, and group_norm with a scale and a bias.
// Settings of group_norm: groups (32), channels_last (1: the shape's last axis holds them, else its second),
// silu.

#include <algorithm>
#include <bit>

#include "benchmarks/trial.hpp"

namespace lanesort::bench {
namespace {

// The sum and the sum of squares of each group of `group_lanes` neighbouring lanes of a dense array. Given
// an earlier result, they are those of the distances from the group's mean.
any_view totals_of_groups(trial& t, const any_view& x, i64 length, i64 stride, i64 group_lanes,
                          const any_view& earlier = any_view()) {
  const i64 chunks = std::min(length / 256, 16384 / group_lanes) + 1;
  const i64 lanes = x.size() / length;
  const any_view of_chunks = t.spare({lanes * chunks, 2}, dtype::float32);
  any_view of_groups = t.spare({lanes / group_lanes, 2}, dtype::float32);
  t.on.launch("chunk_sums", lanes * chunks, {type_code(x.dtype()), length, stride, chunks, group_lanes},
              {x, of_chunks, earlier});
  t.on.launch("group_sums", of_groups.size(), {chunks * group_lanes}, {of_chunks, of_groups});
  return of_groups;
}

void run_sum(trial& t) {
  dims shape = t.task.shape;
  shape[(t.task.axis + shape.size()) % shape.size()] = 1;
  const strided_input x = t.laid_out_input();
  const any_view out = t.output(shape, sum_type(t.task.type));
  t.time([&](const queue& q) { sum(q, x.given, out, {.axis = t.task.axis}); });
  t.check([&] {
    if (!is_float(t.task.type)) {
      return t.on.sum("weighted_sum", out.size(), {type_code(out.dtype()), 1, t.lane_stride()}, {out}) ==
             t.on.sum("weighted_sum", x.dense.size(),
                      {type_code(t.task.type), t.lane_length(), t.lane_stride()}, {x.dense});
    }
    const any_view wanted = totals_of_groups(t, x.dense, t.lane_length(), t.lane_stride(), 1);
    return t.on.sum("check_sum", out.size(), {type_code(t.task.type), t.lane_length()}, {out, wanted}) == 0;
  });
  t.time_torch("x0.sum(" + std::to_string(t.task.axis) + ", keepdim=True)");
}

bool is_normalized(trial& t, const group_norm_options& options, const any_view& x, const any_view& scale,
                   const any_view& bias, const any_view& out) {
  const i64 sample_size = x.size() / x.shape()[0];
  const i64 positions = sample_size / scale.size();
  const i64 channel_stride = x.strides()[options.channel_axis];
  const i64 stride = channel_stride == 1 ? scale.size() : 1;
  const i64 group_channels = scale.size() / options.groups;
  const any_view totals = totals_of_groups(t, x, positions, stride, group_channels);
  const any_view about_mean = totals_of_groups(t, x, positions, stride, group_channels, totals);
  const auto epsilon = std::bit_cast<std::int32_t>(static_cast<float>(options.epsilon));
  const job_numbers numbers{type_code(x.dtype()), sample_size,  scale.size(), channel_stride,
                            options.groups,       options.silu, epsilon};
  return t.on.sum("check_group_norm", x.size(), numbers, {x, scale, bias, out, totals, about_mean}) == 0;
}

void run_group_norm(trial& t) {
  const bool last = t.setting("channels_last", 0) != 0;
  const group_norm_options options{
      .groups = t.setting("groups", 32),
      .channel_axis = last || t.task.shape.size() == 1 ? t.task.shape.size() - 1 : 1,
      .silu = t.setting("silu", 0) != 0};
  const strided_input x = t.laid_out_input();
  const any_view scale = t.input({t.task.shape[options.channel_axis]}, t.task.type);
  const any_view bias = t.input(scale.shape(), t.task.type);
  const any_view out = t.output(t.task.shape, t.task.type);
  t.time([&](const queue& q) { group_norm(q, x.given, scale, bias, out, options); });
  t.check([&] { return is_normalized(t, options, x.dense, scale, bias, out); });
  const std::string norm =
      "torch.nn.functional.group_norm(x0, " + std::to_string(options.groups) + ", x1, x2)";
  t.time_torch(options.silu ? "torch.nn.functional.silu(" + norm + ")" : norm,
               last ? "x0 = x0.movedim(-1, 1)" : "");
}

void add_sums(catalogue& all, dtype type) {
  for (const int axis : {0, 1}) {
    all.cases.push_back({"reduce/sum-axis" + std::to_string(axis) + "/" + short_name(type),
                         {"sum", {8192, 8192}, type, {}, axis},
                         {{{"floor", 0.85}}, 8192 * 8192 * size_of(type) / 3e6 / 0.85}});
  }
}

void add_cases(catalogue& all, dtype type) {
  const std::string suffix = "/" + short_name(type);
  const double microseconds_each = size_of(type) / 3e6;
  add_sums(all, type);
  const auto add_norms = [&](const std::string& label, i64 samples, i64 channels, i64 side,
                             const goals& wanted) {
    all.cases.push_back({"reduce/group_norm-" + label + suffix,
                         {"group_norm", {samples, channels, side, side}, type},
                         wanted});
    all.cases.push_back({"reduce/group_norm-" + label + "-last" + suffix,
                         {"group_norm", {samples, side, side, channels}, type, {{"channels_last", 1}}},
                         wanted});
  };
  add_norms("small", 2, 320, 128, {{{"torch", 4}}});
  add_norms("large", 1, 128, 1024, {{{"floor", 0.55}}, 2.0 * 128 * 1024 * 1024 * microseconds_each / 0.55});
}

const family reductions([](catalogue& all) {
  all.operations.insert({{"sum", run_sum}, {"group_norm", run_group_norm}});
  add_cases(all, dtype::float32);
  add_cases(all, dtype::float16);
  for (const dtype type : {dtype::uint8, dtype::int32, dtype::int64}) add_sums(all, type);
});

}  // namespace
}  // namespace lanesort::bench
