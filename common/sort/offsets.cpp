#include "common/sort/offsets.hpp"

#include <algorithm>

#include "common/arithmetic.hpp"
#include "common/elementwise/copy.hpp"
#include "common/failure.hpp"
#include "common/sort/tuning.hpp"

namespace lanesort::detail {

void check_offsets(const any_view& offsets) {
  require(
      offsets.dtype() == dtype::int32 || offsets.dtype() == dtype::uint32 || offsets.dtype() == dtype::int64,
      "offsets must be int32, uint32 or int64, but is ", offsets.dtype());
  require(offsets.rank() == 1 && !offsets.empty(), "offsets must have shape [n + 1] for n segments, but has ",
          offsets.shape());
}

any_view plan_signed_offsets(plan& out, const any_view& offsets) {
  if (offsets.dtype() != dtype::uint32) return offsets;
  any_view widened = out.scratch_view(dtype::int64, offsets.shape());
  plan_copy(out, offsets, widened);
  return widened;
}

offset_list list_of(const any_view& offsets, u64 keys) {
  return {.segments = static_cast<u64>(offsets.size() - 1),
          .keys = keys,
          .stride = offsets.strides()[0],
          .bytes = static_cast<u32>(size_of(offsets.dtype())),
          .batch = 1};
}

descent_search plan_find_descents(plan& out, const offset_list& list, const any_view& offsets) {
  const segmented_tuning& tuning = segmented_tunings[out.device.row];
  if (list.segments <= tuning.block_offsets) return {};
  const u32 threads = std::min(tuning.tile_threads, out.device.max_threads);
  const u64 filling = divide_up<u64>(u64{out.device.compute_units} * tuning.threads_a_unit, threads);
  const u64 searches = std::min(divide_up<u64>(list.segments, u64{2} * threads), filling);
  const region descents = out.scratch(static_cast<i64>(searches * sizeof(u32)));
  out.add(find_descents_kernel, {}, {searches, threads}, list,
          {.offsets = region_of(offsets), .descents = descents});
  return {descents, static_cast<u32>(searches)};
}

region plan_offset_floors(plan& out, const offset_list& list, const any_view& offsets, region counters,
                          u32 cleared) {
  const u32 threads = std::min(segmented_tunings[out.device.row].tile_threads, out.device.max_threads);
  const descent_search search = plan_find_descents(out, list, offsets);
  const region floors =
      out.scratch(static_cast<i64>(divide_up<u64>(list.segments, list.batch) * sizeof(u64)));
  out.add(
      offset_floors_kernel, {}, {1, threads, threads * u32{sizeof(u64)}}, {list, search.blocks, cleared},
      {.offsets = region_of(offsets), .descents = search.descents, .counters = counters, .floors = floors});
  return floors;
}

}  // namespace lanesort::detail
