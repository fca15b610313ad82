// Counts the wrong elements of a dense group_norm. Numbers: type, the elements of a sample, channels, the
// channel stride, groups, whether SiLU follows, epsilon's bits. Buffers: x, scale, bias, the result, and
// twice two floats for each group: the totals of its elements, and those of their distances from the mean.

FUNCTION u64 visit(u64 i, const job* work) {
  const i64* number = work->number;
  const i64 type = number[0];
  const u64 channel = i / number[3] % number[2];
  const u64 group = i / number[1] * number[4] + channel / (number[2] / number[4]);
  const float count = (float)(number[1] / number[4]);
  const float mean = ((__global const float*)work->buffer[4])[2 * group] / count;
  __global const float* about_mean = (__global const float*)work->buffer[5] + 2 * group;
  const float mean_error = about_mean[0] / count;
  const float variance = fmax(about_mean[1] / count - mean_error * mean_error, 0.0f);
  const float gain = load_float(work->buffer[1], type, channel) / sqrt(variance + as_float((u32)number[6]));
  const float x = load_float(work->buffer[0], type, i);
  const float y = (x - mean - mean_error) * gain + load_float(work->buffer[2], type, channel);
  // The last digit of x shows in a group of nearly equal elements, and a double is cut short here.
  const float slack = 1e-4f + 0x1p-22f * fabs(x * gain);
  return !is_near(load_float(work->buffer[3], type, i), number[5] ? y / (1 + exp(-y)) : y, slack, type);
}
