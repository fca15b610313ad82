// The sorts: rows with their indices, and one long array.
// Settings: bits (sort by the low bits alone), index_bytes (8), value_bytes (4), algorithm (its enumerator).
// With torch=1, PyTorch is a peer of sort and sort_by_key too, although it always makes indices. With
// uniform=1, sort_with_indices on dense uniform keys is a peer of itself.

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
  if (!t.task.layouts.empty()) return;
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
}

bool has_host_peers(const trial& t) {
  return t.task.layouts.empty() && t.lane_stride() == 1 && !t.task.settings.contains("bits");
}

// NumPy's default is not stable, and is far faster than its stable sort. `then` may use the indices, `order`.
void time_numpy_argsort(trial& t, const std::vector<any_view>& inputs, const std::string& then) {
  t.time_numpy("order = np.argsort(x0, kind='stable')\n" + then, inputs);
  t.time_numpy("order = np.argsort(x0)\n" + then, inputs, "numpy-unstable");
}

void time_host_argsorts(trial& t, const any_view& keys, const std::string& then = "") {
  if (!has_host_peers(t)) return;
  if (t.wants("std")) t.time_peer("std", std_argsort(t.q, keys, t.lane_length()));
  time_numpy_argsort(t, {keys}, then);
}

std::string torch_sort(const trial& t) {
  return "torch.sort(x0, dim=" + std::to_string(t.task.axis) + ", stable=True)";
}

void run_sort(trial& t) {
  const strided_input keys = t.laid_out_input();
  const any_view sorted = t.output(t.task.shape, t.task.type);
  t.time([&](const queue& q) { sort(q, keys.given, sorted, options_of(t)); });
  check_sort(t, keys.dense, sorted, any_view());
  if (t.setting("torch", 0) != 0) t.time_torch(torch_sort(t));
  time_compiled_peers(t, {keys.dense, any_view(), sorted, any_view()});
  if (!has_host_peers(t)) return;
  if (t.wants("std")) t.time_peer("std", std_sort(t.q, keys.dense, t.lane_length()));
  t.time_numpy("np.sort(x0)", {keys.dense});
}

// The values are the keys' positions, so that they show stability.
void run_sort_by_key(trial& t) {
  const strided_input keys = t.laid_out_input();
  const any_view values = t.input(t.task.shape, integer_of(t.setting("value_bytes", 4)), "positions");
  const any_view sorted = t.output(t.task.shape, t.task.type);
  const any_view moved = t.output(t.task.shape, values.dtype());
  if (const int bits = 8 * size_of(values.dtype()); bits < 64 && t.lane_length() > i64{1} << bits) {
    throw std::invalid_argument("the values are too narrow for the positions of so long a lane");
  }
  t.time([&](const queue& q) { sort_by_key(q, keys.given, values, sorted, moved, options_of(t)); });
  check_sort(t, keys.dense, sorted, moved);
  if (t.setting("torch", 0) != 0) {
    t.time_torch("x1.gather(" + std::to_string(t.task.axis) + ", " + torch_sort(t) + ".indices)");
  }
  time_compiled_peers(t, {keys.dense, values, sorted, moved});
  if (!has_host_peers(t)) return;
  if (t.wants("std")) {
    std::vector<i64> offsets;
    for (i64 at = 0; at <= values.size(); at += t.lane_length()) offsets.push_back(at);
    t.time_peer("std", std_sort_pairs(t.q, keys.dense, offsets));
  }
  time_numpy_argsort(t, {keys.dense, values},
                     "np.take_along_axis(x0, order, -1), np.take_along_axis(x1, order, -1)");
}

void run_argsort(trial& t) {
  const strided_input keys = t.laid_out_input();
  const any_view indices = t.output(t.task.shape, integer_of(t.setting("index_bytes", 8)));
  t.time([&](const queue& q) { argsort(q, keys.given, indices, options_of(t)); });
  check_sort(t, keys.dense, any_view(), indices);
  t.time_torch(torch_sort(t));
  time_host_argsorts(t, keys.dense);
}

void run_sort_with_indices(trial& t) {
  const strided_input keys = t.laid_out_input();
  const any_view sorted = t.output(t.task.shape, t.task.type);
  const any_view indices = t.output(t.task.shape, integer_of(t.setting("index_bytes", 8)));
  t.time([&](const queue& q) { sort_with_indices(q, keys.given, sorted, indices, options_of(t)); });
  check_sort(t, keys.dense, sorted, indices);
  t.time_torch(torch_sort(t));
  time_host_argsorts(t, keys.dense, "np.take_along_axis(x0, order, -1)");
  if (t.setting("uniform", 0) != 0) {
    const any_view uniform = t.spare(t.task.shape, t.task.type);
    t.fill(uniform, "uniform");
    t.time_peer("uniform", {[&] { sort_with_indices(t.q, uniform, sorted, indices, options_of(t)); }});
  }
  if (!t.wants("cub")) return;

  // CUB makes no indices, so it moves 32-bit values.
  const any_view values = t.spare(t.task.shape, dtype::int32);
  t.fill(values, "positions");
  time_compiled_peers(t, {keys.dense, values, sorted, t.spare(t.task.shape, dtype::int32)});
}

void add_rows(catalogue& all) {
  const auto add = [&](const dims& shape, double ratio, double microseconds, dtype type = dtype::float32,
                       int axis = -1) {
    all.cases.push_back({"rows/" + short_name(type) + "/" + short_name(shape) + (axis == 0 ? "/axis0" : ""),
                         {"sort_with_indices", shape, type, {}, axis},
                         {{{"torch", ratio}}, microseconds, {{"torch", 1.1}}}});
  };
  add({1048576, 32}, 15, 213);
  add({262144, 128}, 5, 328);
  add({32768, 1024}, 2.7, 419);
  add({8192, 4096}, 2.4, 460);
  add({2048, 16384}, 4.4, 643);
  add({256, 131072}, 5.3, 534);
  add({64, 151936}, 4.4, 178);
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
  add("u32", "sort", dtype::uint32, 28, 1.9, 3370).wanted.opencl_gpu = {{"boost", 9}};
  add("f32", "sort", dtype::float32, 28, 1.6, 3570);
  add("u64", "sort", dtype::uint64, 27, 2.4, 3540);
  add("u64-million", "sort", dtype::uint64, 27, 2, 3870).task.distribution = "million";
  add("f64", "sort", dtype::float64, 27, 2, 4100);
  add("f16", "sort", dtype::float16, 28, 4, 750);
  add("u8", "sort", dtype::uint8, 28, 4, 357);
  goals& pairs = add("u32-pairs", "sort_by_key", dtype::uint32, 28, 1.45, 6060).wanted;
  pairs.hard = {{"cub", 1.1}};
  pairs.opencl_gpu = {{"boost", 5.5}};
  add("u64-pairs", "sort_by_key", dtype::uint64, 27, 1.7, 7330);
  add("u64-pairs-45bits", "sort_by_key", dtype::uint64, 24, 1.3, 930).task.settings = {{"bits", 45}};
  add("f32-indices", "sort_with_indices", dtype::float32, 24, 0, 0).wanted = {
      {{"torch", 1.5}}, 600, {{"torch", 1.1}}};
}

void add_users_keys(catalogue& all) {
  all.cases.push_back({"long/u32-pairs-clustered/150000000",
                       {"sort_by_key", {150000000}, dtype::uint32, {}, -1, "clustered_ids"},
                       {{{"cub", 1.1}}, 4240, {{"cub", 1.1}}}});
  all.cases.push_back({"long/u64-pairs-splats/12000000",
                       {"sort_by_key", {12000000}, dtype::uint64, {{"bits", 47}}, -1, "splats"},
                       {{{"cub", 1.3}}, 680, {{"cub", 0.9}}}});
}

void bound_scratch(catalogue& all) {
  for (named_case& each : all.cases) {
    if (!each.name.starts_with("long/") || each.task.shape[0] < 10000000) continue;
    const std::string& operation = each.task.operation;
    const int payload_bytes = operation == "sort" ? 0 : operation == "sort_by_key" ? 4 : 8;
    each.wanted.moved_bytes =
        static_cast<double>(each.task.shape[0] * (size_of(each.task.type) + payload_bytes));
  }
}

const family sorts([](catalogue& all) {
  all.operations.insert({{"sort", run_sort},
                         {"sort_by_key", run_sort_by_key},
                         {"argsort", run_argsort},
                         {"sort_with_indices", run_sort_with_indices}});
  add_rows(all);
  add_long_arrays(all);
  add_users_keys(all);
  bound_scratch(all);
});

}  // namespace
}  // namespace lanesort::bench
