// Counts the faults at element i of an ascending segmented sort whose values were the keys' positions. As in
// check_sort.cl, no fault at any element proves the result.
// Numbers: key type, segments. Buffers: keys, sorted keys, their 32-bit positions, 32-bit offsets.

FUNCTION u64 visit(u64 i, const job* work) {
  const i64 type = work->number[0];
  __global const u8* sorted = work->buffer[1];
  __global const u32* positions = (__global const u32*)work->buffer[2];
  __global const u32* bounds = (__global const u32*)work->buffer[3];
  for (u32 left = (u32)work->number[1]; left > 1; left -= left / 2) {
    if (bounds[left / 2] <= i) bounds += left / 2;
  }
  if (positions[i] < bounds[0] || positions[i] >= bounds[1]) return 1;
  if (load(sorted, type, i) != load(work->buffer[0], type, positions[i])) return 1;
  if (i == bounds[0]) return 0;
  const u64 rank = rank_of(load(sorted, type, i), type);
  const u64 previous_rank = rank_of(load(sorted, type, i - 1), type);
  return previous_rank > rank || (previous_rank == rank && positions[i - 1] >= positions[i]);
}
