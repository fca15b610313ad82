// Counts the running sums of a dense array that are not the one before plus their own element.
// Numbers: type, lane length, lane stride. Buffers: the elements, their running sums.

FUNCTION u64 visit(u64 i, const job* work) {
  const i64 type = work->number[0];
  const u64 stride = work->number[2], place = i / stride % work->number[1];
  __global const u8* sums = work->buffer[1];
  if (!is_float(type)) {
    const u64 wanted = (place > 0 ? load(sums, type, i - stride) : 0) + load(work->buffer[0], type, i);
    return (wanted & low_bits(bits_in(type))) != load(sums, type, i);
  }
  const float before = place > 0 ? load_float(sums, type, i - stride) : 0;
  const float term = load_float(work->buffer[0], type, i), got = load_float(sums, type, i);
  if (!is_finite(before)) return bits_in(type) > 16 && is_finite(got);
  // The sum before was rounded too, and neighbours may be made of different partial sums. Those of a random
  // walk are about the root of their length.
  const float rounded = bits_in(type) == 16 ? 0x1p-7f * fabs(before) : 0;
  const float slack = 0x1p-19f * (fabs(before) + (1 + fabs(term)) * sqrt((float)place));
  return !is_near(got, before + term, rounded + slack, type);
}
