// segmented_sort_by_key with 32-bit values and offsets.
// Settings: shortest (1) and longest (2000) bound the segments' lengths, which are uniform; with zipf=S a
// length k has a probability of about 1 / k^S instead. With torch=1, one torch.sort of all keys is a peer.

#include <algorithm>
#include <climits>
#include <cmath>
#include <random>

#include "benchmarks/trial.hpp"

namespace lanesort::bench {
namespace {

std::vector<int> draw_offsets(const trial& t) {
  const auto low = static_cast<double>(t.setting("shortest", 1));
  const auto high = static_cast<double>(t.setting("longest", 2000)) + 1;
  const auto power = static_cast<double>(1 - t.setting("zipf", 0));
  if (t.task.shape.size() != 1 || t.lane_length() > INT_MAX || low < 1 || high <= low) {
    throw std::invalid_argument("segments need one axis of under 2^31 keys, and 1 <= shortest <= longest");
  }
  std::mt19937_64 random(1);  // NOLINT(cert-msc51-cpp): every run gets the same segments
  std::vector<int> offsets{0};
  while (offsets.back() < t.lane_length()) {
    const double fraction = static_cast<double>(random() >> 11) * 0x1p-53;
    const double length =
        power == 0 ? low * std::pow(high / low, fraction)
                   : std::pow(std::lerp(std::pow(low, power), std::pow(high, power), fraction), 1 / power);
    offsets.push_back(static_cast<int>(std::min(offsets.back() + static_cast<i64>(length), t.lane_length())));
  }
  return offsets;
}

void run_segmented_sort(trial& t) {
  const array<int> offsets = upload(t.q, draw_offsets(t));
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
