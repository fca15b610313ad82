// The sorts: rows with their indices, and one long array.
// Settings: bits (sort by the low bits alone), index_bytes (8), value_bytes (4), algorithm (its enumerator).

#include <climits>

#include "benchmarks/trial.hpp"

namespace lanesort::bench {
namespace {

int key_bits(const trial& t) { return static_cast<int>(t.setting("bits", 8L * size_of(t.task.type))); }
bool is_one_lane(const trial& t, const any_view& keys) { return t.lane_length() == keys.size(); }

sort_options options_of(const trial& t) {
  return {.axis = t.task.axis,
          .bits = t.task.settings.contains("bits") ? bit_range(0, key_bits(t)) : bit_range(),
          .algorithm = static_cast<sort_algorithm>(t.setting("algorithm", 0))};
}

dtype integer_of(i64 bytes) { return parse_type("i" + std::to_string(8 * bytes)); }

// Either output may be empty.
void check_sort(trial& t, const any_view& keys, const any_view& sorted, const any_view& positions) {
  const i64 type = type_code(keys.dtype());
  t.check([&] {
    const job_numbers numbers{type, type_code(positions.dtype()), t.lane_length(), t.lane_stride(),
                              key_bits(t)};
    return t.on.sum("check_sort", keys.size(), numbers, {keys, sorted, positions}) == 0;
  });
  if (!positions.empty()) return;
  t.check([&] {
    return t.on.sum("compare_keys", keys.size(), {type, t.lane_length(), t.lane_stride()}, {keys, sorted}) ==
           0;
  });
}

void time_compiled_peers(trial& t, const sort_operands& operands) {
  const bool one_lane = is_one_lane(t, operands.keys);
#if LANESORT_WITH_CUDA
  if (t.wants("cub") && one_lane) t.time_peer("cub", cub_radix_sort(t.q, operands, key_bits(t)));
  if (t.wants("cub") && !one_lane && t.lane_stride() == 1 && operands.keys.size() <= INT_MAX) {
    std::vector<int> offsets;
    for (i64 at = 0; at <= operands.keys.size(); at += t.lane_length())
      offsets.push_back(static_cast<int>(at));
    t.time_peer("cub", cub_segmented_sort(t.q, operands, upload(t.q, offsets)));
  }
#endif
  if (!one_lane || t.task.settings.contains("bits")) return;
#if LANESORT_WITH_OPENCL
  if (t.wants("boost")) t.time_peer("boost", boost_compute_sort(t.q, operands));
#endif
  if (t.wants("std") && operands.values.empty()) t.time_peer("std", std_sort(t.q, operands.keys));
}

void time_torch_sort(trial& t) {
  t.time_torch("torch.sort(x0, dim=" + std::to_string(t.task.axis) + ", stable=True)");
}

void run_sort(trial& t) {
  const any_view keys = t.input();
  const any_view sorted = t.output(t.task.shape, t.task.type);
  t.time([&](const queue& q) { sort(q, keys, sorted, options_of(t)); });
  check_sort(t, keys, sorted, any_view());
  time_compiled_peers(t, {keys, any_view(), sorted, any_view()});
}

// The values are the keys' positions, so that they show stability.
void run_sort_by_key(trial& t) {
  const any_view keys = t.input();
  const any_view values = t.input(t.task.shape, integer_of(t.setting("value_bytes", 4)), "positions");
  const any_view sorted = t.output(t.task.shape, t.task.type);
  const any_view moved = t.output(t.task.shape, values.dtype());
  if (const int bits = 8 * size_of(values.dtype()); bits < 64 && t.lane_length() > i64{1} << bits) {
    throw std::invalid_argument("the values are too narrow for the positions of so long a lane");
  }
  t.time([&](const queue& q) { sort_by_key(q, keys, values, sorted, moved, options_of(t)); });
  check_sort(t, keys, sorted, moved);
  time_compiled_peers(t, {keys, values, sorted, moved});
}

void run_argsort(trial& t) {
  const any_view keys = t.input();
  const any_view indices = t.output(t.task.shape, integer_of(t.setting("index_bytes", 8)));
  t.time([&](const queue& q) { argsort(q, keys, indices, options_of(t)); });
  check_sort(t, keys, any_view(), indices);
  time_torch_sort(t);
}

void run_sort_with_indices(trial& t) {
  const any_view keys = t.input();
  const any_view sorted = t.output(t.task.shape, t.task.type);
  const any_view indices = t.output(t.task.shape, integer_of(t.setting("index_bytes", 8)));
  t.time([&](const queue& q) { sort_with_indices(q, keys, sorted, indices, options_of(t)); });
  check_sort(t, keys, sorted, indices);
  time_torch_sort(t);
  if (!t.wants("cub")) return;

  // CUB makes no indices, so it moves 32-bit values.
  const any_view values = t.spare(t.task.shape, dtype::int32);
  t.fill(values, "positions");
  time_compiled_peers(t, {keys, values, sorted, t.spare(t.task.shape, dtype::int32)});
}

void add_rows(catalogue& all) {
  const auto add = [&](const dims& shape, double ratio, double microseconds, dtype type = dtype::float32,
                       int axis = -1) {
    all.cases.push_back({"rows/" + short_name(type) + "/" + short_name(shape) + (axis == 0 ? "/axis0" : ""),
                         {"sort_with_indices", shape, type, {}, axis},
                         {{{"torch", ratio}}, microseconds, {{"torch", 1}}}});
  };
  add({1048576, 32}, 15, 213);
  add({262144, 128}, 5, 328);
  add({32768, 1024}, 2.7, 419);
  add({8192, 4096}, 2.4, 460);
  add({2048, 16384}, 4.4, 643);
  add({256, 131072}, 2.8, 999);
  add({64, 151936}, 2.4, 328);
  add({64, 151936}, 2.5, 197, dtype::bfloat16);
  add({1, 151936}, 1.8, 34);
  add({1024, 32768}, 3, 639, dtype::float32, 0);
}

void add_long_arrays(catalogue& all) {
  const auto add = [&](const std::string& label, const char* operation, dtype type, int exponent,
                       double ratio, double microseconds) -> named_case& {
    const dims shape{i64{1} << exponent};
    return all.cases.emplace_back(named_case{"long/" + label + "/" + short_name(shape),
                                             {operation, shape, type},
                                             {{{"cub", ratio}}, microseconds, {{"cub", 0.9}}}});
  };
  const std::vector<target> on_a_cpu{{"boost", 4}, {"std", 3}};
  add("u32", "sort", dtype::uint32, 16, 2.2, 25);
  goals& million = add("u32", "sort", dtype::uint32, 20, 1.7, 48).wanted;
  million.opencl_gpu = {{"boost", 12}};
  million.cpu = on_a_cpu;
  add("u32", "sort", dtype::uint32, 24, 1.5, 310).wanted.cpu = on_a_cpu;
  add("u32", "sort", dtype::uint32, 28, 1.6, 3990).wanted.opencl_gpu = {{"boost", 9}};
  add("f32", "sort", dtype::float32, 28, 1.3, 4400);
  add("u64", "sort", dtype::uint64, 27, 2.4, 3540);
  add("u64-million", "sort", dtype::uint64, 27, 2, 3870).task.distribution = "million";
  add("f64", "sort", dtype::float64, 27, 2, 4100);
  add("f16", "sort", dtype::float16, 28, 4, 750);
  add("u8", "sort", dtype::uint8, 28, 4, 357);
  add("u32-pairs", "sort_by_key", dtype::uint32, 28, 1.2, 7160).wanted.opencl_gpu = {{"boost", 5.5}};
  add("u64-pairs", "sort_by_key", dtype::uint64, 27, 1.7, 7330);
  add("u64-pairs-45bits", "sort_by_key", dtype::uint64, 24, 1.3, 930).task.settings = {{"bits", 45}};
  add("f32-indices", "sort_with_indices", dtype::float32, 24, 0, 0).wanted = {
      {{"torch", 1.5}}, 600, {{"torch", 1}}};
}

const family sorts([](catalogue& all) {
  all.operations.insert({{"sort", run_sort},
                         {"sort_by_key", run_sort_by_key},
                         {"argsort", run_argsort},
                         {"sort_with_indices", run_sort_with_indices}});
  add_rows(all);
  add_long_arrays(all);
});

}  // namespace
}  // namespace lanesort::bench
