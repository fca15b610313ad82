// Makes element i of a dense array of floats from a table of rows, which the lanes take in turns. Beyond its
// end, a row repeats its last entry. Numbers: type, rows, entries of a row, lane length, lane stride.
// Buffers: the array, and the table, with a float's bits in each entry.

FUNCTION u64 visit(u64 i, const job* work) {
  const i64 type = work->number[0];
  const u64 rows = work->number[1], entries = work->number[2], length = work->number[3],
            stride = work->number[4];
  const u64 lane = i / stride / length * stride + i % stride, position = i / stride % length;
  const u64 bits = ((__global const u64*)work->buffer[1])[lane % rows * entries + min(position, entries - 1)];
  store(work->buffer[0], type, i, float_key(as_float((u32)bits), type, 0));
  return 0;
}
