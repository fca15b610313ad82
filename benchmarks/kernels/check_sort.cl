// Counts the faults at element i of an ascending sort of a dense array. With positions, no fault at any
// element proves the result: each key is the input's at its position, and (key, position) strictly climbs.
// Numbers: key type, position type, lane length, lane stride, the key bits that count.
// Buffers: keys, sorted keys or null, their positions in the lane or null.

FUNCTION u64 visit(u64 i, const job* work) {
  const i64 type = work->number[0];
  const u64 length = work->number[2];
  const u64 stride = work->number[3];
  const u64 mask = low_bits((u32)work->number[4]);
  __global const u8* keys = work->buffer[0];
  __global const u8* sorted = work->buffer[1];
  __global const u8* positions = work->buffer[2];
  const u64 place = i / stride % length;
  const u64 before = place > 0 ? i - stride : i;
  if (!positions) {
    return (rank_of(load(sorted, type, before), type) & mask) > (rank_of(load(sorted, type, i), type) & mask);
  }

  const u64 lane = i - place * stride;
  const u64 position = load(positions, work->number[1], i);
  const u64 previous_position = load(positions, work->number[1], before);
  if (position >= length || previous_position >= length) return 1;
  const u64 key = load(keys, type, lane + position * stride);
  if (sorted && load(sorted, type, i) != key) return 1;
  if (place == 0) return 0;
  const u64 previous =
      sorted ? load(sorted, type, before) : load(keys, type, lane + previous_position * stride);
  const u64 rank = rank_of(key, type) & mask;
  const u64 previous_rank = rank_of(previous, type) & mask;
  return previous_rank > rank || (previous_rank == rank && previous_position >= position);
}
