#pragma once

// group_norm where a team of threads takes a whole group, or one of a few parts of it. A block has a team for
// each of several neighbouring groups, which are its slots. The threads of a team are its phases: with P of
// them, phase p makes the accesses p, p + P, p + 2P and so on, in the order of the output's memory.

#include "kernels/reduce/fold.h"

BEGIN_COMMON

#define LANESORT_GROUP_ACCESSES(bytes, wide) ((wide) || (bytes) == 8 ? 4 : 8)

// What moves along an axis. The last is a channel's number, and the others are offsets in elements.
enum { GROUP_X, GROUP_OUT, GROUP_CHANNEL, GROUP_OPERANDS };

enum { MAX_GROUP_RANK = 4 };

// A launch does both steps if teams take whole groups. Else one launch leaves a summary of each part, and a
// second merges those and writes the output.
enum { GROUP_MEASURE = 1, GROUP_WRITE = 2 };

// Access i of a group lies at the sum over its axes of (i / period) * carry, modulo 2^32.
typedef struct {
  divisor by_period;  // the accesses that the faster axes hold
  u32 carry[GROUP_OPERANDS];
} group_axis;

typedef struct {
  u32 steps;
  // A thread's index counts `inner` phases fastest, then the slots, and then the further phases. That lets
  // neighbouring threads follow memory where groups interleave.
  u32 inner, slots, phases;
  divisor by_inner, by_slots;
  u32 parts, run;  // of a group; the most accesses of a thread
  divisor by_parts;
  u32 length;  // of a group, in accesses
  u32 rank;
  u32 groups;  // of all samples. They lie in rows of `row_groups`.
  u32 row_groups;
  divisor by_row_groups;
  i64 group_stride[GROUP_OPERANDS], row_stride[GROUP_OPERANDS];
  group_axis axis[MAX_GROUP_RANK];
  split_number epsilon;
  i32 scale_stride, bias_stride;
  u32 group_channels;
  u32 spans_channels;  // whether a vector's elements are neighbouring channels; else they share one
  u32 silu;
  u32 unused;
} normalize_groups_arguments;

END_COMMON
