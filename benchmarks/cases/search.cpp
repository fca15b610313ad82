// searchsorted with int64 indices, where the shape is that of the queries.
// Settings: keys (those of a lane; as many as its queries), sorted (1: the queries are sorted too).
//
// merge and merge_by_key, where the shape is that of the output, and the values are 32-bit positions.
// Setting: first (the first input's part of a lane; half).

#include <algorithm>
#include <stdexcept>

#include "benchmarks/trial.hpp"

namespace lanesort::bench {
namespace {

void run_searchsorted(trial& t) {
  if (t.lane_stride() != 1) throw std::invalid_argument("searchsorted works along the last axis");
  const i64 length = t.setting("keys", t.lane_length());
  const bool sorted = t.setting("sorted", 0) != 0;
  dims shape = t.task.shape;
  shape[shape.size() - 1] = length;
  const any_view queries = t.input(), keys = t.input(shape, t.task.type, t.task.distribution);
  const any_view places = t.output(t.task.shape, dtype::int64);
  sort(t.q, keys, keys);
  if (sorted) sort(t.q, queries, queries);
  t.time([&](const queue& q) { searchsorted(q, keys, queries, places); });
  t.check([&] {
    return t.on.sum("check_places", places.size(),
                    {type_code(t.task.type), type_code(dtype::int64), length, t.lane_length()},
                    {keys, queries, places}) == 0;
  });
  t.time_torch("torch.searchsorted(x1, x0)",
               std::string("x1 = x1.sort().values") + (sorted ? "; x0 = x0.sort().values" : ""));
}

// The inputs are the two parts of one array, so the result must be that array's stable sort.
void run_merge(trial& t) {
  const bool pairs = t.task.operation == "merge_by_key";
  const int axis = t.task.axis;
  const i64 length = t.lane_length(), first = std::clamp<i64>(t.setting("first", length / 2), 0, length);
  const any_view keys = t.input(), out = t.output(t.task.shape, t.task.type);
  const any_view values = pairs ? t.input(t.task.shape, dtype::uint32, "positions") : any_view();
  const any_view moved = pairs ? t.output(t.task.shape, dtype::uint32) : any_view();
  const auto parts_of = [&](const any_view& both) {
    return both.empty() ? std::array<any_view, 2>()
                        : std::array{both.slice(axis, 0, first), both.slice(axis, first, length)};
  };
  const std::array<any_view, 2> runs = parts_of(keys), of_runs = parts_of(values);
  for (const any_view& run : runs) sort(t.q, run, run, {.axis = axis});

  t.time([&](const queue& q) {
    if (pairs) return merge_by_key(q, runs[0], of_runs[0], runs[1], of_runs[1], out, moved, {.axis = axis});
    merge(q, runs[0], runs[1], out, {.axis = axis});
  });
  t.check([&] {
    const i64 type = type_code(t.task.type);
    return t.on.sum("check_sort", out.size(), {type, type_code(dtype::uint32), length, t.lane_stride(), 64},
                    {keys, out, moved}) == 0 &&
           t.on.sum("compare_keys", out.size(), {type, length, t.lane_stride()}, {keys, out}) == 0;
  });
#if LANESORT_WITH_CUDA
  if (t.wants("cub") && keys.rank() == 1)
    t.time_peer("cub", cub_merge(t.q, {keys, values, out, moved}, first));
#endif
}

const family searches([](catalogue& all) {
  all.operations.insert(
      {{"searchsorted", run_searchsorted}, {"merge", run_merge}, {"merge_by_key", run_merge}});
  const auto add_search = [&](i64 keys, bool sorted, double ratio, double microseconds) {
    all.cases.push_back({"searchsorted/f32/2^26-in-" + short_name(dims{keys}) + (sorted ? "/sorted" : ""),
                         {"searchsorted", {1 << 26}, dtype::float32, {{"keys", keys}, {"sorted", sorted}}},
                         {{{"torch", ratio}}, microseconds}});
  };
  add_search(1 << 10, false, 2.3, 329);
  add_search(1 << 20, false, 3, 1504);
  add_search(1 << 26, false, 3, 4597);
  add_search(1 << 26, true, 3, 648);
  all.cases.push_back({"merge/u32/2^28", {"merge", {1 << 28}, dtype::uint32}, {{{"cub", 1}}, 762}});
  all.cases.push_back(
      {"merge/u32-pairs/2^28", {"merge_by_key", {1 << 28}, dtype::uint32}, {{{"cub", 1.15}}, 1614}});
});

}  // namespace
}  // namespace lanesort::bench
