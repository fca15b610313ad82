// Adds up what chunk_sums.cl wrote for group i / 2: the sums if i is even, and else the sums of squares.
// Numbers: the chunks of a group. Buffers: two floats for each chunk, two for each group.

FUNCTION u64 visit(u64 i, const job* work) {
  const u64 chunks = work->number[0];
  __global const float* own = (__global const float*)work->buffer[0] + i / 2 * 2 * chunks + i % 2;
  careful_sum sum = {0, 0};
  for (u64 chunk = 0; chunk < chunks; ++chunk) add_to(&sum, own[2 * chunk]);
  ((__global float*)work->buffer[1])[i] = sum.total;
  return 0;
}
