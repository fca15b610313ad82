// How a block holds a tile in registers. Each warp has a stripe of WARP * ITEMS neighbouring elements, and a
// thread's j-th is element `first + j * WARP`. So accesses coalesce, and the tile is ordered by warp, then by
// j, and then by thread.

#pragma parameters KEY_BYTES ITEMS

#include "kernels/base/hints.cl"
#include "kernels/order/key_order.cl"
#include "kernels/warp/warp.cl"

typedef struct {
  u32 first;
  i32 left;  // the tile's elements from `first` on
} stripe;

// Each phase of a kernel makes its own, so that ITEMS addresses do not stay in registers between phases.
FUNCTION stripe stripe_of(u32 count) {
  stripe mine;
  mine.first = afresh(warp_index() * (WARP * ITEMS) + index_in_warp());
  mine.left = (i32)(count - mine.first);
  return mine;
}

FUNCTION u32 index_of(stripe mine, int j) { return mine.first + j * WARP; }
FUNCTION bool holds(stripe mine, int j) { return j * WARP < mine.left; }

// Runs `statement` for each element `j` that a thread holds. Only the warp in which the tile ends has to test
// each `j`. `unrolling` marks that slower loop: UNROLL if `j` indexes registers, else SELDOM, which keeps it
// rolled on OpenCL to shorten the build.
#define FOR_EACH_HELD(mine, unrolling, statement)         \
  if (holds(mine, ITEMS - 1)) {                           \
    UNROLL for (int j = 0; j < ITEMS; ++j) { statement; } \
  } else if (holds(mine, 0)) {                            \
    unrolling for (int j = 0; j < ITEMS - 1; ++j) {       \
      if (holds(mine, j)) {                               \
        statement;                                        \
      }                                                   \
    }                                                     \
  }

// The same, with `at` pointing at element `j` in a strided tile of `type` in global memory.
#define FOR_EACH_AT(mine, type, tile, stride, statement)                  \
  {                                                                       \
    __global type* at = (__global type*)(tile) + (mine).first * (stride); \
    if ((stride) == 1 && holds(mine, ITEMS - 1)) {                        \
      UNROLL for (int j = 0; j < ITEMS; ++j, at += WARP) { statement; }   \
    } else if (holds(mine, 0)) {                                          \
      UNROLL for (int j = 0; j < ITEMS; ++j, at += WARP * (stride)) {     \
        if (holds(mine, j)) {                                             \
          statement;                                                      \
        }                                                                 \
      }                                                                   \
    }                                                                     \
  }

// Runs `statement` for this thread's share of the `slot`s below `count`, `at_once` in each turn. It suits
// scattered writes from shared memory. A block that makes all of those at once fills the queue to memory, and
// holds up the other blocks of its multiprocessor.
#define FOR_EACH_IN_TURNS(count, at_once, statement)                                                     \
  {                                                                                                      \
    u32 next = afresh(thread_index());                                                                   \
    ROLLED for (; next + (at_once - 1) * block_threads() < (count); next += at_once * block_threads()) { \
      UNROLL for (int j = 0; j < at_once; ++j) {                                                         \
        const u32 slot = next + j * block_threads();                                                     \
        statement;                                                                                       \
      }                                                                                                  \
    }                                                                                                    \
    ROLLED for (u32 slot = next; slot < (count); slot += block_threads()) statement;                     \
  }

// Loads the keys' own bits, which `words_of` can then convert in place. Those past `count` become 0.
FUNCTION void load_stripe(word* keys, __global const key_bits* tile, i64 stride, u32 count) {
  const stripe mine = stripe_of(count);
  UNROLL for (int j = 0; j < ITEMS; ++j) keys[j] = 0;
  FOR_EACH_AT(mine, const key_bits, tile, stride, keys[j] = *at);
}
