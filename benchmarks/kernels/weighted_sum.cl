// Gives integer i of a dense array times a random weight of its lane. The sums of the lanes must have the
// same total as their terms. Numbers: type, lane length, lane stride. Buffer: the array.

FUNCTION u64 visit(u64 i, const job* work) {
  const i64 type = work->number[0];
  const u64 length = work->number[1], stride = work->number[2];
  u64 term = load(work->buffer[0], type, i);
  if (kind_of(type) == SIGNED_TYPE) term = (term ^ sign_of(type)) - sign_of(type);
  if (kind_of(type) == BOOL_TYPE) term = term != 0;
  return term * (hash(i / stride / length * stride + i % stride) | 1);
}
