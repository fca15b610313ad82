// Counts the wrong sums. Numbers: type. Buffers: the sums, and for each two floats: the right sum and the
// slack.

FUNCTION u64 visit(u64 i, const job* work) {
  __global const float* wanted = (__global const float*)work->buffer[1] + 2 * i;
  return !is_near(load_float(work->buffer[0], work->number[0], i), wanted[0], wanted[1], work->number[0]);
}
