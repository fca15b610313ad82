// Makes the one key that a radix sort needs for row i of two columns of 32 bits.
// Numbers: the second column's type. Buffers: ids that are not negative, the second column, the keys.

FUNCTION u64 visit(u64 i, const job* work) {
  const i64 type = work->number[0];
  ((__global u64*)work->buffer[2])[i] =
      (u64)((__global const u32*)work->buffer[0])[i] << 32 | rank_of(load(work->buffer[1], type, i), type);
  return 0;
}
