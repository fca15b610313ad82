// sum, and group_norm with a scale and a bias.
// Settings of group_norm: groups (32), channels_last (1: the shape's last axis holds them, else its second),
// silu.

#include <cmath>

#include "benchmarks/trial.hpp"

namespace lanesort::bench {
namespace {

struct totals {
  double sum = 0;
  double squares = 0;
};

// Of each lane of a dense array: short chunks on the device, and the rest in doubles.
std::vector<totals> totals_of_lanes(trial& t, const any_view& x, i64 length, i64 stride) {
  const i64 chunks = length / 256 + 1;
  const i64 lanes = x.size() / length;
  const array<float> of_chunks(t.q, {lanes * chunks, 2});
  t.on.launch("chunk_sums", lanes * chunks, {type_code(x.dtype()), length, stride, chunks}, {x, of_chunks});
  const std::vector<float> found = download(t.q, of_chunks);
  std::vector<totals> all(static_cast<std::size_t>(lanes));
  for (std::size_t i = 0; i < found.size() / 2; ++i) {
    totals& lane = all[i / static_cast<std::size_t>(chunks)];
    lane.sum += found[2 * i];
    lane.squares += found[2 * i + 1];
  }
  return all;
}

void run_sum(trial& t) {
  dims shape = t.task.shape;
  shape[(t.task.axis + shape.size()) % shape.size()] = 1;
  const any_view x = t.input();
  const any_view out = t.output(shape, t.task.type);
  t.time([&](const queue& q) { sum(q, x, out, {.axis = t.task.axis}); });
  t.check([&] {
    std::vector<float> wanted;
    for (const totals& lane : totals_of_lanes(t, x, t.lane_length(), t.lane_stride())) {
      wanted.push_back(static_cast<float>(lane.sum));
      wanted.push_back(
          static_cast<float>(0x1p-19 * std::sqrt(static_cast<double>(t.lane_length()) * lane.squares)));
    }
    return t.on.sum("check_sum", out.size(), {type_code(t.task.type)}, {out, upload(t.q, wanted)}) == 0;
  });
  t.time_torch("x0.sum(" + std::to_string(t.task.axis) + ", keepdim=True)");
}

bool is_normalized(trial& t, const group_norm_options& options, const any_view& x, const any_view& scale,
                   const any_view& bias, const any_view& out) {
  const i64 sample_size = x.size() / x.shape()[0];
  const i64 positions = sample_size / scale.size();
  const i64 channel_stride = x.strides()[options.channel_axis];
  const std::vector<totals> channels =
      totals_of_lanes(t, x, positions, channel_stride == 1 ? scale.size() : 1);
  const auto group_channels = static_cast<std::size_t>(scale.size() / options.groups);
  const double count = static_cast<double>(positions) * static_cast<double>(group_channels);
  std::vector<float> moments;
  for (std::size_t first = 0; first < channels.size(); first += group_channels) {
    double mean = 0;
    double mean_square = 0;
    for (std::size_t c = first; c < first + group_channels; ++c) {
      mean += channels[c].sum / count;
      mean_square += channels[c].squares / count;
    }
    moments.push_back(static_cast<float>(mean));
    moments.push_back(static_cast<float>(1 / std::sqrt(mean_square - mean * mean + options.epsilon)));
  }
  const job_numbers numbers{type_code(x.dtype()), sample_size,    scale.size(),
                            channel_stride,       options.groups, options.silu};
  return t.on.sum("check_group_norm", x.size(), numbers, {x, scale, bias, out, upload(t.q, moments)}) == 0;
}

void run_group_norm(trial& t) {
  const bool last = t.setting("channels_last", 0) != 0;
  const group_norm_options options{
      .groups = t.setting("groups", 32),
      .channel_axis = last || t.task.shape.size() == 1 ? t.task.shape.size() - 1 : 1,
      .silu = t.setting("silu", 0) != 0};
  const any_view x = t.input();
  const any_view scale = t.input({x.shape()[options.channel_axis]}, t.task.type);
  const any_view bias = t.input(scale.shape(), t.task.type);
  const any_view out = t.output(x.shape(), t.task.type);
  t.time([&](const queue& q) { group_norm(q, x, scale, bias, out, options); });
  t.check([&] { return is_normalized(t, options, x, scale, bias, out); });
  const std::string norm =
      "torch.nn.functional.group_norm(x0, " + std::to_string(options.groups) + ", x1, x2)";
  t.time_torch(options.silu ? "torch.nn.functional.silu(" + norm + ")" : norm,
               last ? "x0 = x0.movedim(-1, 1)" : "");
}

void add_cases(catalogue& all, dtype type) {
  const std::string suffix = "/" + short_name(type);
  const double microseconds_each = size_of(type) / 3e6;
  for (const int axis : {0, 1}) {
    all.cases.push_back({"reduce/sum-axis" + std::to_string(axis) + suffix,
                         {"sum", {8192, 8192}, type, {}, axis},
                         {{{"floor", 0.85}}, 8192 * 8192 * microseconds_each / 0.85}});
  }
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
});

}  // namespace
}  // namespace lanesort::bench
