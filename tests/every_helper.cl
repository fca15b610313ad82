// Every helper of kernels/, as one template. scripts/check_layers.py fails if one is missing.

#pragma parameters KEY_BYTES WITH_POSITIONS AS_DOUBLE ITEMS WIDE TILED BYTES BFLOAT

#include "kernels/base/layout.cl"
#include "kernels/base/offsets.cl"
#include "kernels/base/per_lane.cl"
#include "kernels/block/rank.cl"
#include "kernels/block/tile_io.cl"
#include "kernels/block/tile_sort.cl"
#include "kernels/elementwise/map.h"
#include "kernels/kth/keep.cl"
#include "kernels/kth/rounds.cl"
#include "kernels/reduce/moments.cl"
#include "kernels/sample/bracket.cl"
#include "kernels/sample/gather.cl"
#include "kernels/sample/nucleus.cl"
#include "kernels/sample/pick_group.cl"
#include "kernels/sample/run_rounds.cl"
#include "kernels/search/descent.cl"
#include "kernels/select/filter/filter.cl"
#include "kernels/select/radix/progress.cl"
#include "kernels/select/segmented/segment_slots.cl"
#include "kernels/sort/bitonic/bitonic.cl"
#include "kernels/sort/lanes.cl"
#include "kernels/sort/merge/merged_lanes.cl"
#include "kernels/sort/merged_tile.cl"
#include "kernels/sort/on_chip/buckets.cl"
#include "kernels/sort/oversize/jobs.cl"
#include "kernels/sort/partition/fit_classifier.cl"
#include "kernels/sort/segmented/segments.cl"
#include "kernels/sort/team_keys.cl"
#include "kernels/table/order_by/columns.cl"
#include "kernels/table/order_by/rounds.cl"
#include "kernels/table/run_heads.cl"
#include "kernels/table/unique/shared_words.cl"
#include "kernels/table/unique/tally.cl"
#include "kernels/thread/search.cl"
#include "kernels/warp/team_sort.cl"

#pragma instantiate "kernels/block/chain.cl" as chained with NUMBER = u64
#pragma instantiate "kernels/segments/summaries.cl" as summed with COMBINATION = 0, KEY_BYTES = 4, BYTES = 4
#pragma instantiate "kernels/scan/number_tile.cl" as scanned with BYTES = 4, IS_FLOAT = 1
#pragma instantiate "kernels/sort/partition/scatter.cl" with VALUE_BYTES = 4, STABLE = 1
#pragma instantiate "kernels/sort/counting/counting.cl" as counted with KEY_BYTES = 2
#pragma instantiate "kernels/select/segmented/team_keys.cl" as pruned with KEY_BYTES = 4, AS_DOUBLE = 0
#pragma instantiate "kernels/table/order_by/ranges.cl" as measured with KEY_BYTES = 8

enum { OUT_BYTES = BYTES, A_BYTES = BYTES, B_BYTES = 0, C_BYTES = 0, OPERATIONS = 1, LIMB_OPERATIONS = 0 };

FUNCTION pack apply(const map_arguments* arguments, const int operation, pack a, pack b, pack c) { return a; }

#include "kernels/elementwise/map.cl"
#include "kernels/reduce/deviations.cl"
#pragma instantiate "kernels/reduce/load_elements.cl" as elements with VECTOR_LENGTH = 1

enum { INPUT_BYTES = sizeof(summary) };
typedef summary fold_input;
typedef summary tally;

FUNCTION fold_input load_input(__global const u8* from, const int how, bool is_live) {
  return *(__global const summary*)from;
}
FUNCTION void take(tally* kept, const fold_input* inputs, const int j, u32 live, bool first) {
  *kept = inputs[0];
}
FUNCTION summary summary_of(tally kept, u32 count) { return kept; }

#include "kernels/reduce/fold.cl"

FUNCTION u32 term_of(pack element) { return element.limb[0]; }
FUNCTION void write_total(__global u8* destination, i64 at, u32 total) { destination[at] = (u8)total; }

#pragma instantiate "kernels/reduce/short_sum.cl" as brief with LANES = 2, number = u32
