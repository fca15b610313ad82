// Holds two instances of every helper, and uses some for several types. A block takes a lane, and a thread an
// element.

#include "tests/every_helper.h"

#pragma instantiate "tests/every_helper.cl" as narrow with KEY_BYTES = 4, WITH_POSITIONS = 1, AS_DOUBLE = 0, \
                                                           ITEMS = 9, WIDE = 1, TILED = 0, BYTES = 2,        \
                                                           BFLOAT = 1
#pragma instantiate "tests/every_helper.cl" as wide with KEY_BYTES = 8, WITH_POSITIONS = 0, AS_DOUBLE = 0, \
                                                         ITEMS = 17, WIDE = 0, TILED = 1, BYTES = 4,       \
                                                         BFLOAT = 0
#pragma instantiate "kernels/block/scan.cl" as u32 with NUMBER = u32
#pragma instantiate "kernels/block/scan.cl" as u64 with NUMBER = u64
#pragma instantiate "kernels/block/scan.cl" as float with NUMBER = float

typedef struct {
  __global const u32* first;
  __global const u32* second;
  __global const u32* third;
  __global const u32* fourth;
  __global const u32* fifth;
  __global const u32* sixth;
  __global const u32* seventh;
  __global const u32* eighth;
  __global const searched_keys* keys;
  __global helper_results* results;
} every_helper_buffers;

// The first operand numbers the elements.
FUNCTION void run(const every_helper_arguments* a, every_helper_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  // Read the eight operands.
  const u32 lane = block_index(), position = thread_index();
  const offsets at = locate(&a->shape, 0, a->shape.rank, lane * block_threads() + position);
  __global helper_results* found = buffers.results + buffers.first[at.of[0]];
  found->operands[0] = buffers.first[at.of[0]];
  found->operands[1] = buffers.second[at.of[1]];
  found->operands[2] = buffers.third[at.of[2]];
  found->operands[3] = buffers.fourth[at.of[3]];
  found->operands[4] = buffers.fifth[locate_extra(a->extra[0], lane, position)];
  found->operands[5] = buffers.sixth[locate_extra(a->extra[1], lane, position)];
  found->operands[6] = buffers.seventh[locate_extra(a->extra[2], lane, position)];
  found->operands[7] = buffers.eighth[locate_extra(a->extra[3], lane, position)];

  // Scan three types. The last float of the first warp would swallow the others if it were subtracted again.
  const u32 narrow = found->operands[1];
  const u64 wide = upsample(found->operands[2], found->operands[3]);
  found->narrow_sum = block_exclusive_sum_u32(narrow, exchange);
  found->wide_sum = block_exclusive_sum_u64(wide, exchange);
  found->float_sum =
      block_exclusive_sum_float(position == WARP - 1 ? 1e30f : (float)(narrow % 1000), exchange);

  // Search keys of two widths.
  const key_order ascending = {0, ~(u64)0, ~(u64)0, 0, ORDER_INTEGERS, 0};
  found->narrow_below =
      count_preceding_narrow(&ascending, buffers.keys->narrow, SEARCHED_KEYS, narrow, false);
  found->wide_up_to = count_preceding_wide(&ascending, buffers.keys->wide, SEARCHED_KEYS, wide, true);
}
