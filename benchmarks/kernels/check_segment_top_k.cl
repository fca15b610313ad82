// Looks at slot i of a top-k by segment, with int32 indices and offsets. It gives 0 for padding, and 1 for a
// valid key of the segment that comes strictly after the one in the slot before. Anything else gives 2^32.
// Numbers: key type, k, segments, whether an index counts from its segment's start.
// Buffers: keys, chosen, indices, offsets, and a mask or null.

FUNCTION u64 visit(u64 i, const job* work) {
  const i64 type = work->number[0];
  const u64 k = work->number[1], fault = (u64)1 << 32;
  __global const i32* indices = (__global const i32*)work->buffer[2];
  __global const i32* bounds = (__global const i32*)work->buffer[3] + i / k;
  if (indices[i] == -1) return 0;
  const i64 at = (i64)indices[i] + (work->number[3] ? bounds[0] : 0);
  if (at < bounds[0] || at >= bounds[1] || (work->buffer[4] && !work->buffer[4][at])) return fault;
  const u64 key = load(work->buffer[1], type, i);
  if (load(work->buffer[0], type, at) != key) return fault;
  if (i % k == 0) return 1;
  const u64 previous = rank_of(load(work->buffer[1], type, i - 1), type);
  const bool follows =
      previous > rank_of(key, type) || (previous == rank_of(key, type) && indices[i - 1] < indices[i]);
  return indices[i - 1] != -1 && follows ? 1 : fault;
}
