// Uniform numbers by Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), one for each seed and step.

#include "kernels/base/layout.cl"
#include "kernels/sample/philox.h"

typedef struct {
  __global const void* seeds;
  __global const void* steps;
  __global float* out;
} philox_buffers;

FUNCTION u64 widened_integer(__global const void* integers, i64 at, u32 bytes, bool is_signed) {
  if (bytes == 8) return ((__global const u64*)integers)[at];
  const u32 narrow = ((__global const u32*)integers)[at];
  return is_signed ? (u64)(i64)(i32)narrow : narrow;
}

FUNCTION u32 first_philox_word(u64 seed, u64 step) {
  u32 key[2] = {(u32)seed, (u32)(seed >> 32)};
  u32 counter[4] = {(u32)step, (u32)(step >> 32), 0, 0};
  UNROLL for (int i = 0; i < 10; ++i) {
    const u64 first = (u64)counter[0] * 0xD2511F53u, second = (u64)counter[2] * 0xCD9E8D57u;
    counter[0] = (u32)(second >> 32) ^ counter[1] ^ key[0];
    counter[1] = (u32)second;
    counter[2] = (u32)(first >> 32) ^ counter[3] ^ key[1];
    counter[3] = (u32)first;
    key[0] += 0x9E3779B9u;
    key[1] += 0xBB67AE85u;
  }
  return counter[0];
}

FUNCTION void run(const philox_arguments* a, philox_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const u64 threads = (u64)grid_blocks() * block_threads();
  for (u64 index = (u64)block_index() * block_threads() + thread_index(); index < a->count;
       index += threads) {
    const offsets at = locate(&a->shape, 0, a->shape.rank, index);
    const u64 seed = widened_integer(buffers.seeds, at.of[PHILOX_SEEDS], a->seed_bytes, a->seeds_are_signed);
    const u64 step = a->step_bytes == 0 ? a->step
                                        : widened_integer(buffers.steps, at.of[PHILOX_STEPS], a->step_bytes,
                                                          a->steps_are_signed);
    buffers.out[at.of[PHILOX_OUT]] = (float)(first_philox_word(seed, step) >> 8) * 0x1p-24f;
  }
}
