// Whether one quantile of lane i is wrong, given the keys at the ranks on both sides of it and the lane's
// last key. Numbers: key type, lane stride, the count of quantiles, which of them, the bits of the float that
// says how far it lies toward the upper key. Buffers: the quantiles, the lower keys, the upper ones, the last
// ones.

FUNCTION u64 visit(u64 i, const job* work) {
  const i64 type = work->number[0];
  const u64 stride = work->number[1];
  const u64 at = (i / stride * work->number[2] + work->number[3]) * stride + i % stride;
  const u64 got = rank_of(load(work->buffer[0], type, at), type);
  const u64 low = rank_of(load(work->buffer[1], type, i), type),
            high = rank_of(load(work->buffer[2], type, i), type);
  const float share = as_float((u32)work->number[4]), last = load_float(work->buffer[3], type, i);
  if (!is_float(type)) return got != low;
  if (last != last) return got != low_bits(bits_in(type));
  const float from = load_float(work->buffer[1], type, i), to = load_float(work->buffer[2], type, i);
  const float wanted = share == 0 ? from : from * (1 - share) + to * share;
  if (wanted == wanted && (got < low || got > high)) return 1;
  return !is_near(load_float(work->buffer[0], type, at), wanted, 0x1p-21f * (fabs(from) + fabs(to)), type);
}
