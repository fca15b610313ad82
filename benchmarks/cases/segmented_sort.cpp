// segmented_sort_by_key with 32-bit values and offsets.
// Settings: those of offsets.hpp. With torch=1, one torch.sort of all keys is a peer.

#include "benchmarks/offsets.hpp"
#include "benchmarks/trial.hpp"

namespace lanesort::bench {
namespace {

void run_segmented_sort(trial& t) {
  const std::vector<int> bounds = draw_offsets(t);
  const array<int> offsets = upload(t.q, bounds);
  const any_view keys = t.input();
  const any_view values = t.input(t.task.shape, dtype::int32, "positions");
  const any_view sorted = t.output(t.task.shape, t.task.type);
  const any_view moved = t.output(t.task.shape, dtype::int32);
  t.result.bytes += 4 * offsets.size();
  t.result.note = std::to_string(offsets.size() - 1) + " segments";
  t.time([&](const queue& q) { segmented_sort_by_key(q, keys, values, offsets, sorted, moved); });
  t.check([&] {
    return t.on.sum("check_segments", keys.size(), {type_code(keys.dtype()), offsets.size() - 1},
                    {keys, sorted, moved, offsets}) == 0;
  });
  if (t.setting("torch", 0) != 0) t.time_torch("torch.sort(x0, stable=True)");
  if (t.wants("std")) t.time_peer("std", std_sort_pairs(t.q, keys, {bounds.begin(), bounds.end()}));
  // NumPy has no segmented sort. A loop over the segments is faster than one lexsort, unless they are tiny.
  t.time_numpy(
      keys.size() >= 32 * offsets.size()
          ? "order = np.concatenate([a + x0[a:b].argsort(kind='stable') for a, b in zip(x2, x2[1:])])\n"
            "x0[order], x1[order]"
          : "order = np.lexsort((x0, np.repeat(np.arange(len(x2) - 1), np.diff(x2))))\n"
            "x0[order], x1[order]",
      {keys, values, offsets});
#if LANESORT_WITH_CUDA
  if (t.wants("cub")) t.time_peer("cub", cub_segmented_sort(t.q, {keys, values, sorted, moved}, offsets));
#endif
}

const family segmented_sorts([](catalogue& all) {
  all.operations["segmented_sort_by_key"] = run_segmented_sort;
  const auto add = [&](const std::string& lengths, i64 zipf, i64 longest) {
    all.cases.push_back(
        {"segments/f32/2^25/" + lengths,
         {"segmented_sort_by_key", {1 << 25}, dtype::float32, {{"zipf", zipf}, {"longest", longest}}},
         {.cuda = {{"cub", 1.5}}, .hard = {{"cub", 1}}}});
  };
  add("1-to-2000", 0, 2000);
  add("zipf1-to-2^16", 1, 1 << 16);
  add("zipf2-to-2^20", 2, 1 << 20);

  const auto add_zipf_keys = [&](const std::string& lengths, i64 zipf, i64 shortest, i64 longest) {
    const std::map<std::string, i64> settings{
        {"zipf", zipf}, {"shortest", shortest}, {"longest", longest}, {"torch", 1}};
    all.cases.push_back({"segments/zipf-keys/i32/2^20/" + lengths,
                         {"segmented_sort_by_key", {1 << 20}, dtype::int32, settings, -1, "zipf_hashed"},
                         {.cuda = {{"torch", 1}}, .hard = {{"torch", 1}}}});
  };
  add_zipf_keys("one", 0, 1 << 20, 1 << 20);
  add_zipf_keys("zipf1-to-2^16", 1, 1, 1 << 16);
  add_zipf_keys("zipf2-to-2^20", 2, 1, 1 << 20);
});

}  // namespace
}  // namespace lanesort::bench
