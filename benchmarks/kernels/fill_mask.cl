// Makes a share of the bools true, at random. Number: that share, in thousandths. Buffer: the mask.

FUNCTION u64 visit(u64 i, const job* work) {
  work->buffer[0][i] = (i64)(hash(~i) % 1000) < work->number[0];
  return 0;
}
