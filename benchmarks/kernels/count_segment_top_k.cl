// Whether key i is valid and comes no later than the last slot of its segment, which all do where that is
// padding. The result is right if this has the same total as check_segment_top_k. Numbers and buffers: as for
// that.

FUNCTION u64 visit(u64 i, const job* work) {
  const i64 type = work->number[0];
  __global const i32* offsets = (__global const i32*)work->buffer[3];
  if (work->buffer[4] && !work->buffer[4][i]) return 0;
  u64 segment = 0;
  for (u64 step = (u64)1 << 30; step != 0; step /= 2) {
    if (segment + step < (u64)work->number[2] && (u64)offsets[segment + step] <= i) segment += step;
  }
  const u64 last_slot = (segment + 1) * work->number[1] - 1;
  const i64 index = ((__global const i32*)work->buffer[2])[last_slot];
  const u64 last = rank_of(load(work->buffer[1], type, last_slot), type);
  const u64 rank = rank_of(load(work->buffer[0], type, i), type);
  return index == -1 || rank > last ||
         (rank == last && (i64)i <= index + (work->number[3] ? offsets[segment] : 0));
}
