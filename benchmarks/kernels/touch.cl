// Reads 16 bytes. Over a buffer larger than the cache, that leaves the cache cold and clean.

FUNCTION u64 visit(u64 i, const job* work) {
  const uint4 words = ((__global const uint4*)work->buffer[0])[i];
  return words.x ^ words.y ^ words.z ^ words.w;
}
