// Writes the sum and the sum of squares of chunk i of the lanes of a dense array.
// Numbers: type, lane length, lane stride, the chunks of a lane. Buffers: the array, two floats for each
// chunk.

FUNCTION u64 visit(u64 i, const job* work) {
  const u64 length = work->number[1], stride = work->number[2], chunks = work->number[3];
  const u64 lane = i / chunks;
  const u64 first = lane / stride * stride * length + lane % stride;
  float sum = 0, squares = 0;
  for (u64 place = i % chunks; place < length; place += chunks) {
    const float value = load_float(work->buffer[0], work->number[0], first + place * stride);
    sum += value;
    squares += value * value;
  }
  ((__global float*)work->buffer[1])[2 * i] = sum;
  ((__global float*)work->buffer[1])[2 * i + 1] = squares;
  return 0;
}
