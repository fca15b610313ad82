// Adds up to zero if each lane of two dense arrays holds the same keys in any order, and otherwise only by a
// 64-bit coincidence. Numbers: key type, lane length, lane stride. Buffers: the two arrays.

FUNCTION u64 visit(u64 i, const job* work) {
  const i64 type = work->number[0];
  const u64 stride = work->number[2];
  const u64 lane = hash(i - i / stride % work->number[1] * stride);
  return hash(lane + load(work->buffer[0], type, i)) - hash(lane + load(work->buffer[1], type, i));
}
