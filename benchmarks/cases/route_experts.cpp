// The routing of examples/route_experts.cpp, for scores of [tokens, experts]: each token's best experts, the
// picks in the order of their experts, and where each expert's picks start. Setting: k (8).

#include <algorithm>
#include <bit>
#include <numeric>
#include <stdexcept>

#include "benchmarks/trial.hpp"

namespace lanesort::bench {
namespace {

void run_routing(trial& t) {
  const i64 tokens = t.task.shape[0], experts = t.lane_length(), k = std::min(t.setting("k", 8), experts);
  if (t.task.shape.size() != 2 || t.lane_stride() != 1 || experts > 65535) {
    throw std::invalid_argument("routing needs a shape of tokens by at most 65,535 experts");
  }
  std::vector<std::uint16_t> numbers(static_cast<std::size_t>(experts + 1));
  std::iota(numbers.begin(), numbers.end(), 0);
  const array<std::uint16_t> ids = upload(t.q, numbers);
  const any_view scores = t.input(), each_id = ids.slice(0, 0, experts).broadcast_to(t.task.shape);
  const any_view weights = t.output({tokens, k}, t.task.type), chosen = t.output({tokens, k}, dtype::uint16);
  const any_view grouped = t.spare({tokens * k}, dtype::uint16), picks = t.output({tokens * k}, dtype::int32);
  const any_view offsets = t.output({experts + 1}, dtype::int32);
  const bit_range bits{0, std::max(1, static_cast<int>(std::bit_width(static_cast<u64>(experts - 1))))};
  t.time([&](const queue& q) {
    top_k_by_key(q, scores, each_id, weights, chosen);
    sort_with_indices(q, chosen, grouped, picks, {.axis = all_axes, .bits = bits});
    searchsorted(q, grouped, ids, offsets);
  });

  t.check([&] {
    const i64 id = type_code(dtype::uint16), index = type_code(dtype::int32);
    const job_numbers of_top_k{type_code(t.task.type), id, experts, 1, k, 1};
    return t.on.sum("check_top_k", chosen.size(), of_top_k, {scores, weights, chosen}) == 0 &&
           t.on.sum("count_top_k", scores.size(), of_top_k, {scores, weights, chosen}) ==
               static_cast<u64>(chosen.size()) &&
           t.on.sum("check_sort", picks.size(), {id, index, picks.size(), 1, 16}, {chosen, grouped, picks}) ==
               0 &&
           t.on.sum("check_places", ids.size(), {id, index, picks.size(), ids.size()},
                    {grouped, ids, offsets}) == 0;
  });
  t.time_torch("grouped, picks = x0.topk(" + std::to_string(k) +
                   ").indices.flatten().sort(stable=True); "
                   "torch.searchsorted(grouped, ids)",
               "ids = torch.arange(x0.shape[1] + 1, device=x0.device)");
}

const family routing([](catalogue& all) {
  all.operations["route_experts"] = run_routing;
  all.cases.push_back({"routing/f32/16384x256/k8", {"route_experts", {16384, 256}}, {{{"torch", 6}}, 44}});
});

}  // namespace
}  // namespace lanesort::bench
