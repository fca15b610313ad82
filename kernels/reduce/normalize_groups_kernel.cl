// Measures groups and normalises them, as normalize_groups.h describes. Shared memory has a summary for each
// thread.

#pragma parameters WIDE BYTES BFLOAT

#include "kernels/base/hints.cl"
#include "kernels/base/layout.cl"
#include "kernels/reduce/moments.cl"
#include "kernels/reduce/normalize_groups.h"

enum { VECTOR_LENGTH = LANESORT_VECTOR_LENGTH(BYTES, WIDE), ACCESSES = LANESORT_GROUP_ACCESSES(BYTES, WIDE) };

#include "kernels/reduce/deviations.cl"

enum { WAITS_ITSELF };

typedef struct {
  __global const u8* x;
  __global u8* out;
  __global const u8* scale;
  __global const u8* bias;  // there is one wherever there is a scale
  __global summary* parts;
} normalize_groups_buffers;

typedef struct {
  u32 slot, phase;
  u32 group, part;
  u32 first, end;  // Its accesses are those from `first` on, a team apart, that lie before `end`.
  bool has_group;
} team_member;

FUNCTION team_member member_of_thread(const normalize_groups_arguments* a) {
  const u32 rest = quotient(thread_index(), a->by_inner), outer = quotient(rest, a->by_slots);
  const u32 tile = quotient(block_index(), a->by_parts);
  team_member mine;
  mine.slot = rest - outer * a->slots;
  mine.phase = thread_index() + (outer - rest) * a->inner;
  mine.group = tile * a->slots + mine.slot;
  mine.part = block_index() - tile * a->parts;
  mine.has_group = mine.group < a->groups && mine.phase < a->phases;
  mine.first = mine.part * a->run * a->phases + mine.phase;
  mine.end = mine.has_group ? min((mine.part + 1) * a->run * a->phases, a->length) : 0;
  return mine;
}

FUNCTION i64 start_of_group(const normalize_groups_arguments* a, u32 group, const int operand) {
  const u32 row = quotient(group, a->by_row_groups);
  return row * a->row_stride[operand] + (group - row * a->row_groups) * a->group_stride[operand];
}

// Where the accesses of the batch that starts at `first` lie within their group.
FUNCTION void locate_batch(const normalize_groups_arguments* a, u32 first, const int operand, u32* at) {
  UNROLL for (int i = 0; i < ACCESSES; ++i) at[i] = (first + i * a->phases) * a->axis[0].carry[operand];
  UNROLL for (int d = 1; d < MAX_GROUP_RANK; ++d) {
    if (d >= a->rank) break;
    if (a->axis[d].carry[operand] == 0) continue;
    UNROLL for (int i = 0; i < ACCESSES; ++i) {
      at[i] += quotient(first + i * a->phases, a->axis[d].by_period) * a->axis[d].carry[operand];
    }
  }
}

// Returns how many of the batch's accesses lie before `end`. The others load zeros.
FUNCTION u32 load_batch(const normalize_groups_arguments* a, __global const u8* x, u32 first, u32 end,
                        pack* loaded) {
  u32 at[ACCESSES];
  locate_batch(a, first, GROUP_X, at);
  u32 live = 0;
  UNROLL for (int i = 0; i < ACCESSES; ++i) {
    loaded[i] = pack_of(0);
    if (first + i * a->phases >= end) continue;
    loaded[i] = load_vector(x + (i64)(i32)at[i] * BYTES, 1, BYTES, VECTOR_LENGTH);
    live = i + 1;
  }
  return live;
}

// The moments of a thread's accesses. `held` comes with the first batch, of which `live` accesses count, and
// leaves with the last.
FUNCTION summary measure_run(const normalize_groups_arguments* a, __global const u8* x,
                             const team_member* mine, u32 live, pack* held) {
  // Few numbers should share a pivot, in case that is an outlier. So each batch of vectors of floats takes
  // its own.
  const bool restarts = WIDE && BYTES == 4;
  summary earlier = {0, 0, 0, 0};
  deviations kept = {0, 0, 0, 0};
  u32 count = 0;
  ROLLED for (u32 done = 0; done < a->run; done += ACCESSES) {
    if (done != 0) live = load_batch(a, x, mine->first + done * a->phases, mine->end, held);
    if (restarts && done != 0) {
      earlier = merged(earlier, moments_of(kept, count));
      kept.sum = kept.squares = 0;
      count = 0;
    }
    UNROLL for (int j = 0; j < VECTOR_LENGTH; ++j)
        add_deviations(&kept, held, j, live, (restarts || done == 0) && j == 0);
    count += live * VECTOR_LENGTH;
  }
  return restarts ? merged(earlier, moments_of(kept, count)) : moments_of(kept, count);
}

// Subtracting first keeps the digits of x that a large mean would round off.
FUNCTION pack normalized(pack elements, standard_form form, pack scales, pack biases, const bool one_channel,
                         const bool silu) {
  pack results = pack_of(0);
  UNROLL for (int j = 0; j < VECTOR_LENGTH; ++j) {
    const real x = widened(element_at(elements, j, BYTES, VECTOR_LENGTH));
    const real factor =
        form.inverse_deviation * widened(element_at(scales, one_channel ? 0 : j, BYTES, VECTOR_LENGTH));
    const real shift =
        widened(element_at(biases, one_channel ? 0 : j, BYTES, VECTOR_LENGTH)) - form.mean_low * factor;
    const real y = (x * form.unit - form.mean_high) * factor + shift;
    append_element(&results, j, rounded(silu ? y * logistic(y) : y), BYTES, VECTOR_LENGTH);
  }
  return results;
}

// `buffers` points at the group's first element and first channel.
FUNCTION void write_batch(const normalize_groups_arguments* a, normalize_groups_buffers buffers,
                          standard_form form, u32 first, u32 end, pack* held) {
  u32 at[ACCESSES];
  locate_batch(a, first, GROUP_CHANNEL, at);
  UNROLL for (int i = 0; i < ACCESSES; ++i) at[i] = first + i * a->phases < end ? at[i] : 0;

  if (WIDE && a->spans_channels) {
    UNROLL for (int i = 0; i < ACCESSES; ++i) {
      const pack scales = load_vector(buffers.scale + (i64)((i32)at[i] * a->scale_stride) * BYTES,
                                      a->scale_stride, BYTES, VECTOR_LENGTH);
      const pack biases = load_vector(buffers.bias + (i64)((i32)at[i] * a->bias_stride) * BYTES,
                                      a->bias_stride, BYTES, VECTOR_LENGTH);
      held[i] = a->silu ? normalized(held[i], form, scales, biases, false, true)
                        : normalized(held[i], form, scales, biases, false, false);
    }
  } else {
    pack scales[ACCESSES], biases[ACCESSES];
    UNROLL for (int i = 0; i < ACCESSES; ++i) {
      scales[i] = rounded(1);
      biases[i] = pack_of(0);
      if (!buffers.scale) continue;
      scales[i] = load_pack(buffers.scale + (i64)((i32)at[i] * a->scale_stride) * BYTES, BYTES);
      biases[i] = load_pack(buffers.bias + (i64)((i32)at[i] * a->bias_stride) * BYTES, BYTES);
    }
    if (a->silu) {
      UNROLL for (int i = 0; i < ACCESSES; ++i) held[i] =
          normalized(held[i], form, scales[i], biases[i], true, true);
    } else {
      UNROLL for (int i = 0; i < ACCESSES; ++i) held[i] =
          normalized(held[i], form, scales[i], biases[i], true, false);
    }
  }

  locate_batch(a, first, GROUP_OUT, at);
  UNROLL for (int i = 0; i < ACCESSES; ++i) {
    if (first + i * a->phases < end)
      store_vector(buffers.out + (i64)(i32)at[i] * BYTES, held[i], BYTES, VECTOR_LENGTH);
  }
}

// Shared memory gets a row for each phase and a column for each slot. The upper half of the rows merges into
// the lower, until the first row holds each team's result.
FUNCTION void merge_teams(const normalize_groups_arguments* a, const team_member* mine, summary found,
                          __local summary* shared) {
  if (mine->phase < a->phases) shared[mine->phase * a->slots + mine->slot] = found;
  block_barrier();
  ROLLED for (u32 rows = a->phases; rows > 1; rows -= rows / 2) {
    if (thread_index() < rows / 2 * a->slots) {
      shared[thread_index()] =
          merged(shared[thread_index()], shared[thread_index() + (rows - rows / 2) * a->slots]);
    }
    block_barrier();
  }
}

FUNCTION void run(const normalize_groups_arguments* a, normalize_groups_buffers buffers,
                  __local u32* exchange, __local summary* shared) {
  const team_member mine = member_of_thread(a);
  const u32 group = mine.has_group ? mine.group : 0;
  buffers.x += start_of_group(a, group, GROUP_X) * BYTES;
  buffers.out += start_of_group(a, group, GROUP_OUT) * BYTES;

  // A launch that only writes follows the one that measures, which leaves x alone.
  if (a->steps & GROUP_MEASURE) wait_for_previous_launch();
  pack held[ACCESSES];
  u32 live = load_batch(a, buffers.x, mine.first, mine.end, held);
  if (buffers.scale) {
    const i64 channel = start_of_group(a, group, GROUP_CHANNEL);
    buffers.scale += channel * a->scale_stride * BYTES;
    buffers.bias += channel * a->bias_stride * BYTES;
    if (mine.phase < a->group_channels) {
      prefetch_line(buffers.scale + (i64)mine.phase * a->scale_stride * BYTES);
      prefetch_line(buffers.bias + (i64)mine.phase * a->bias_stride * BYTES);
    }
  }

  // Each thread sums up its own accesses, or some of the parts that the launch before has left.
  summary found = {0, 0, 0, 0};
  if (a->steps & GROUP_MEASURE) {
    found = measure_run(a, buffers.x, &mine, live, held);
  } else {
    wait_for_previous_launch();
    ROLLED for (u32 part = mine.phase; mine.has_group && part < a->parts; part += a->phases) {
      found = merged(found, buffers.parts[group * a->parts + part]);
    }
  }
  merge_teams(a, &mine, found, shared);
  if (a->steps == GROUP_MEASURE && mine.has_group && mine.phase == 0)
    buffers.parts[group * a->parts + mine.part] = shared[mine.slot];

  // Write the batch that is still held, and then the others. After measuring that goes backwards, from those
  // that the cache is likeliest to have kept.
  if (a->steps & GROUP_WRITE) {
    const standard_form form = standard_form_of(a->epsilon, shared[mine.slot]);
    const u32 last = (a->run - 1) / ACCESSES * ACCESSES;
    ROLLED for (u32 done = 0; done < a->run; done += ACCESSES) {
      const u32 first = mine.first + (a->steps & GROUP_MEASURE ? last - done : done) * a->phases;
      if (done != 0) load_batch(a, buffers.x, first, mine.end, held);
      write_batch(a, buffers, form, first, mine.end, held);
    }
  }
}
