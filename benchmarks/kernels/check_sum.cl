// Counts the wrong sums. Numbers: type, lane length.
// Buffers: the sums, and for each two floats: the right sum and the sum of squares.

FUNCTION u64 visit(u64 i, const job* work) {
  __global const float* wanted = (__global const float*)work->buffer[1] + 2 * i;
  // The product of the roots is at least the sum of the magnitudes, which bounds the rounding error.
  const float slack = 0x1p-19f * sqrt((float)work->number[1]) * sqrt(wanted[1]);
  const float got = load_float(work->buffer[0], work->number[0], i);
  return !is_near(got, wanted[0], is_finite(slack) ? slack : 0, work->number[0]);
}
