// Helps to check the k-th values of a dense array. It gives 1 if key i comes no later in the stable order
// than its lane's result, so the total is k a lane. Lanes weigh differently, lest their faults cancel, and a
// result that is not the key at its index adds 2^60. Numbers: key type, lane length, lane stride. Buffers:
// keys, the results, their int64 indices.

FUNCTION u64 visit(u64 i, const job* work) {
  const i64 type = work->number[0];
  const u64 length = work->number[1], stride = work->number[2];
  const u64 lane = i / stride / length * stride + i % stride, position = i / stride % length;
  const u64 index = ((__global const u64*)work->buffer[2])[lane];
  const u64 key = load(work->buffer[0], type, i), result = load(work->buffer[1], type, lane);
  if (index >= length || (position == index && key != result)) return (u64)1 << 60;
  const u64 own = rank_of(key, type), wanted = rank_of(result, type);
  return own < wanted || (own == wanted && position <= index) ? lane + 1 : 0;
}
