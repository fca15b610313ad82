// The last pass of group_norm.

#pragma parameters WIDE BYTES BFLOAT

#include "kernels/base/hints.cl"
#include "kernels/base/passing.cl"
#include "kernels/reduce/moments.cl"
#include "kernels/reduce/normalize.h"

enum { VECTOR_LENGTH = LANESORT_VECTOR_LENGTH(BYTES, WIDE), ACCESSES = LANESORT_SPLIT_ACCESSES(BYTES, WIDE) };

#include "kernels/reduce/work_split.cl"

enum { WAITS_ITSELF };

// y = (x * unit - centre) * factor + shift. Subtracting first keeps the digits of x that a large mean would
// round off.
typedef struct {
  real unit, centre, factor, shift;
} line;

// The lines of `count` neighbouring lanes, from the thread's first on.
FUNCTION void find_lines(const normalize_arguments* a, const thread_work* mine,
                         __global const standard_form* groups, __global const u8* scale,
                         __global const u8* bias, line* lines, const int count) {
  const i64* next_lane = a->split.shape.axis[1].stride;
  const u64 channel = (u64)mine->first.of[3];
  const u64 group = (channel | a->group_channels) >> 31 ? channel / a->group_channels
                                                        : quotient((u32)channel, a->by_group_channels);
  const u32 channel_step = (u32)next_lane[3];
  u32 left_in_group = (u32)min((group + 1) * a->group_channels - channel, (u64)VECTOR_LENGTH);
  i64 scale_at = (i64)channel * a->scale_stride, bias_at = (i64)channel * a->bias_stride;
  groups += mine->first.of[2] + group;
  UNROLL for (int j = 0; j < count; ++j) {
    const standard_form found = *groups;
    const real factor =
        found.inverse_deviation * (scale ? widened(load_pack(scale + scale_at * BYTES, BYTES)) : 1);
    const real shift = scale ? widened(load_pack(bias + bias_at * BYTES, BYTES)) : 0;
    const line made = {found.unit, found.mean_high, factor, shift - found.mean_low * factor};
    lines[j] = made;
    scale_at += channel_step * a->scale_stride;
    bias_at += channel_step * a->bias_stride;
    left_in_group -= channel_step;
    groups += next_lane[2] + (left_in_group == 0);
    if (left_in_group == 0) left_in_group = (u32)min(a->group_channels, (u64)VECTOR_LENGTH);
  }
}

// Accesses in passing save the part of x that is yet to be read. With PTX the planner sees the addresses, and
// makes a launch wide only if they are aligned.
FUNCTION pack load_x(__global const u8* from) {
  return HAS_PTX && WIDE ? load_in_passing(from, 16) : load_vector(from, 1, BYTES, VECTOR_LENGTH);
}

FUNCTION void store_result(__global u8* to, pack value) {
  if (HAS_PTX && WIDE) {
    store_in_passing(to, value, 16);
  } else {
    store_vector(to, value, BYTES, VECTOR_LENGTH);
  }
}

FUNCTION void load_batch(__global const u8* x, const thread_work* mine, u32 done, pack* loaded) {
  i64 from = mine->first.of[0] + done * mine->step.of[0];
  UNROLL for (int i = 0; i < ACCESSES; ++i, from += mine->step.of[0]) {
    loaded[i] = done + i < mine->count ? load_x(x + from * BYTES) : pack_of(0);
  }
}

FUNCTION pack normalized(pack elements, const line* lines, const bool silu) {
  pack results = pack_of(0);
  UNROLL for (int j = 0; j < VECTOR_LENGTH; ++j) {
    const real x = widened(element_at(elements, j, BYTES, VECTOR_LENGTH));
    const real y = (x * lines[j].unit - lines[j].centre) * lines[j].factor + lines[j].shift;
    append_element(&results, j, rounded(silu ? y * logistic(y) : y), BYTES, VECTOR_LENGTH);
  }
  return results;
}

typedef struct {
  __global const u8* x;
  __global u8* out;
  __global const standard_form* groups;
  __global const u8* scale;
  __global const u8* bias;
} normalize_buffers;

FUNCTION void run(const normalize_arguments* a, normalize_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  // Backwards, because the cache still holds what the first pass read last.
  const work_split* s = &a->split;
  const thread_work mine = work_of_thread(s, grid_blocks() - 1 - block_index());

  // The first batch, its scale and its bias are under way while the launch before, which leaves x alone,
  // finishes the moments.
  pack loaded[ACCESSES];
  load_batch(buffers.x, &mine, 0, loaded);
  if (buffers.scale && mine.phase == 0 && mine.count != 0) {
    prefetch_line(buffers.scale + mine.first.of[3] * a->scale_stride * BYTES);
    prefetch_line(buffers.bias + mine.first.of[3] * a->bias_stride * BYTES);
  }
  wait_for_previous_launch();
  if (mine.count == 0) return;

  // Find the line of each lane.
  line lines[VECTOR_LENGTH];
  if (s->across) {
    find_lines(a, &mine, buffers.groups, buffers.scale, buffers.bias, lines, VECTOR_LENGTH);
  } else {
    find_lines(a, &mine, buffers.groups, buffers.scale, buffers.bias, lines, 1);
    UNROLL for (int j = 1; j < VECTOR_LENGTH; ++j) lines[j] = lines[0];
  }

  // Write batch after batch.
  i64 to = mine.first.of[1];
  ROLLED for (u32 done = 0;;) {
    UNROLL for (int i = 0; i < ACCESSES; ++i, to += mine.step.of[1]) {
      if (done + i >= mine.count) continue;
      store_result(buffers.out + to * BYTES,
                   a->silu ? normalized(loaded[i], lines, true) : normalized(loaded[i], lines, false));
    }
    done += ACCESSES;
    if (done >= mine.count) return;
    load_batch(buffers.x, &mine, done, loaded);
  }
}
