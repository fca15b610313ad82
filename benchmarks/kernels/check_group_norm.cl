// Counts the wrong elements of a dense group_norm. Numbers: type, the elements of a sample, channels, the
// channel stride, groups, whether SiLU follows. Buffers: x, scale, bias, the result, and for each group two
// floats: its mean and its inverse deviation.

FUNCTION u64 visit(u64 i, const job* work) {
  const i64* number = work->number;
  const i64 type = number[0];
  const u64 channel = i / number[3] % number[2];
  const u64 group = i / number[1] * number[4] + channel / (number[2] / number[4]);
  __global const float* moments = (__global const float*)work->buffer[4] + 2 * group;
  const float standard = (load_float(work->buffer[0], type, i) - moments[0]) * moments[1];
  const float y =
      standard * load_float(work->buffer[1], type, channel) + load_float(work->buffer[2], type, channel);
  return !is_near(load_float(work->buffer[3], type, i), number[5] ? y / (1 + exp(-y)) : y, 1e-4f, type);
}
