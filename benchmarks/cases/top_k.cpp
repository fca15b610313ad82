// The largest k keys of each lane, with int32 indices. Settings: k (50, or all of a shorter lane), sorted
// (1).

#include <algorithm>

#include "benchmarks/trial.hpp"

namespace lanesort::bench {
namespace {

void run_top_k(trial& t) {
  const i64 k = std::min(t.setting("k", 50), t.lane_length());
  const bool sorted = t.setting("sorted", 1) != 0;
  dims shape = t.task.shape;
  shape[t.task.axis < 0 ? t.task.axis + shape.size() : t.task.axis] = k;
  const strided_input input = t.laid_out_input();
  const any_view& keys = input.dense;
  const any_view chosen = t.output(shape, t.task.type);
  const any_view indices = t.output(shape, dtype::int32);
  t.time([&](const queue& q) {
    top_k(q, input.given, chosen, indices, {.axis = t.task.axis, .sorted = sorted});
  });

  const auto total = [&](const char* stem, i64 count, const any_view& of_keys, const any_view& of_indices,
                         bool in_order) {
    const job_numbers numbers{
        type_code(t.task.type), type_code(dtype::int32), t.lane_length(), t.lane_stride(), k, in_order};
    return static_cast<i64>(t.on.sum(stem, count, numbers, {keys, of_keys, of_indices}));
  };
  const auto is_sorted_result = [&](const any_view& of_keys, const any_view& of_indices) {
    return total("check_top_k", chosen.size(), of_keys, of_indices, true) == 0 &&
           total("count_top_k", keys.size(), of_keys, of_indices, true) == chosen.size();
  };
  t.check([&] {
    if (sorted) return is_sorted_result(chosen, indices);
    // An unsorted result must have the indices of a sorted one that passes.
    const any_view sorted_keys = t.spare(shape, t.task.type), sorted_indices = t.spare(shape, dtype::int32);
    top_k(t.q, keys, sorted_keys, sorted_indices, {.axis = t.task.axis});
    return is_sorted_result(sorted_keys, sorted_indices) &&
           total("check_top_k", chosen.size(), chosen, indices, false) == 0 &&
           t.on.sum("compare_keys", chosen.size(), {type_code(dtype::int32), k, t.lane_stride()},
                    {sorted_indices, indices}) == 0;
  });
  t.time_torch("torch.topk(x0, " + std::to_string(k) + ", dim=" + std::to_string(t.task.axis) + ")");
  if (!t.task.layouts.empty() || t.lane_stride() != 1 || !sorted) return;
  for (const bool by_heap : {true, false}) {
    if (t.wants("std")) t.time_peer("std", std_top_k(t.q, keys, t.lane_length(), k, by_heap));
  }
  t.time_numpy("k = " + std::to_string(k) +
                   "\nbest = np.argpartition(x0, -k)[..., -k:]"
                   "\nnp.take_along_axis(best, np.argsort(np.take_along_axis(x0, best, -1))[..., ::-1], -1)",
               {keys});
}

const family selections([](catalogue& all) {
  all.operations.insert({"top_k", run_top_k});
  const auto add = [&](const dims& shape, i64 k, double ratio, double microseconds,
                       dtype type = dtype::float32, bool sorted = true) {
    all.cases.push_back({"top-k/" + short_name(type) + "/" + short_name(shape) + "/k" + std::to_string(k) +
                             (sorted ? "" : "-unsorted"),
                         {"top_k", shape, type, {{"k", k}, {"sorted", sorted}}},
                         {{{"torch", ratio}}, microseconds, {{"torch", 1}}}});
  };
  add({1, 151936}, 50, 5.4, 13);
  add({64, 151936}, 50, 9.7, 20);
  add({64, 151936}, 50, 6.4, 20, dtype::bfloat16);
  add({256, 128256}, 1024, 6.3, 78);
  add({16384, 256}, 8, 10, 21);
  add({262144, 128}, 8, 12, 139, dtype::bfloat16);
  add({64, 131072}, 2048, 6.4, 30, dtype::float32, false);
  add({4096, 32768}, 2048, 5, 386, dtype::float32, false);
  add({4096, 65536}, 100, 7.4, 431);
  add({1, i64{1} << 28}, 1024, 11, 463);
});

}  // namespace
}  // namespace lanesort::bench
