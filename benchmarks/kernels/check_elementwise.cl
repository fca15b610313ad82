// Counts the wrong elements of a dense matrix that came from a dense `a` and a strided, repeating `b`.
// Numbers: type, operation (+, /, = for a copy of b, or s for the sigmoid of b), columns, then b's rows,
// columns, row stride and column stride. Buffers: a, b, the result. Integers are only added or copied.

FUNCTION u64 visit(u64 i, const job* work) {
  const i64* number = work->number;
  const i64 type = number[0];
  const u64 at = i / number[2] % number[3] * number[5] + i % number[2] % number[4] * number[6];
  if (number[1] == '=') return load(work->buffer[2], type, i) != load(work->buffer[1], type, at);
  if (!is_float(type)) {
    const u64 sum = load(work->buffer[0], type, i) + load(work->buffer[1], type, at);
    return load(work->buffer[2], type, i) != (sum & low_bits(bits_in(type)));
  }
  const float a = load_float(work->buffer[0], type, i);
  const float b = load_float(work->buffer[1], type, at);
  const float wanted = number[1] == '+' ? a + b : number[1] == '/' ? a / b : 1 / (1 + exp(-b));
  const float slack = number[1] == '+' ? 0x1p-22f * fabs(a) : 0;
  return !is_near(load_float(work->buffer[2], type, i), wanted, slack, type);
}
