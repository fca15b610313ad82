// Counts the faults at slot i of a top-k of a dense array: each key must be the input's at its index, and in
// a sorted result each slot must come strictly after the one before it. Numbers: key type, index type, lane
// length, lane stride, k, whether sorted. Buffers: keys, chosen, indices.

FUNCTION u64 visit(u64 i, const job* work) {
  const i64 type = work->number[0];
  const u64 length = work->number[2], stride = work->number[3], k = work->number[4];
  const u64 key = load(work->buffer[1], type, i);
  const u64 index = load(work->buffer[2], work->number[1], i);
  const u64 lane = i / stride / k * length * stride + i % stride;
  if (index >= length || load(work->buffer[0], type, lane + index * stride) != key) return 1;
  if (!work->number[5] || i / stride % k == 0) return 0;
  const u64 previous = rank_of(load(work->buffer[1], type, i - stride), type);
  return previous < rank_of(key, type) ||
         (previous == rank_of(key, type) && load(work->buffer[2], work->number[1], i - stride) >= index);
}
