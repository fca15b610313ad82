// Counts the wrong elements of a gather of dense arrays of one shape. Numbers: type, lane length, lane
// stride, whether all lanes share one lane of indices. Buffers: the source, int64 indices, the output.

FUNCTION u64 visit(u64 i, const job* work) {
  const i64 type = work->number[0];
  const u64 stride = work->number[2], place = i / stride % work->number[1];
  const u64 index = ((__global const u64*)work->buffer[1])[work->number[3] ? place : i];
  return load(work->buffer[2], type, i) != load(work->buffer[0], type, i + (index - place) * stride);
}
