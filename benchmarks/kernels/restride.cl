// Copies element i of a dense array to its place in a strided one, or back. Along an axis of stride 0, only
// the first element goes there. Numbers: type, whether back, then STRIDED_RANK extents and as many strides,
// each from the last axis to the first. Buffers: the dense array, the strided one.

FUNCTION u64 visit(u64 i, const job* work) {
  const i64 type = work->number[0];
  u64 at = 0, rest = i;
  bool repeats = false;
  for (int axis = 0; axis < STRIDED_RANK && rest != 0; ++axis) {
    const u64 extent = work->number[2 + axis], stride = work->number[2 + STRIDED_RANK + axis];
    at += rest % extent * stride;
    repeats = repeats || (stride == 0 && rest % extent != 0);
    rest /= extent;
  }
  if (work->number[1]) {
    store(work->buffer[0], type, i, load(work->buffer[1], type, at));
  } else if (!repeats) {
    store(work->buffer[1], type, at, load(work->buffer[0], type, i));
  }
  return 0;
}
