// Writes the sum and the sum of squares of chunk i of the lanes of a dense array. A group is a number of
// neighbouring lanes. Given the groups' totals, each element counts by its distance from its group's mean.
// Numbers: type, lane length, lane stride, the chunks of a lane, the lanes of a group.
// Buffers: the array, two floats for each chunk, and two for each group or null.

FUNCTION u64 visit(u64 i, const job* work) {
  const u64 length = work->number[1], stride = work->number[2], chunks = work->number[3];
  const u64 lane = i / chunks, lanes = work->number[4];
  const u64 first = lane / stride * stride * length + lane % stride;
  __global const float* totals = (__global const float*)work->buffer[2];
  const float mean = totals ? totals[2 * (lane / lanes)] / (float)(lanes * length) : 0;
  careful_sum sum = {0, 0}, squares = {0, 0};
  for (u64 place = i % chunks; place < length; place += chunks) {
    const float value = load_float(work->buffer[0], work->number[0], first + place * stride) - mean;
    add_to(&sum, value);
    add_to(&squares, value * value);
  }
  ((__global float*)work->buffer[1])[2 * i] = sum.total;
  ((__global float*)work->buffer[1])[2 * i + 1] = squares.total;
  return 0;
}
