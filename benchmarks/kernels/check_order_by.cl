// Checks an ascending order of up to three dense columns. Without `counts`, it counts the faults at entry i
// of the result. With it, it counts the rows i that do not come after the last entry, which must be all
// entries. Numbers: the columns' types, index type, rows, entries, counts. Buffers: the columns or null, the
// result.

FUNCTION bool comes_before(u64 row, u64 other, const job* work) {
  for (int c = 0; c < 3 && work->buffer[c]; ++c) {
    const i64 type = work->number[c];
    const u64 rank = rank_of(load(work->buffer[c], type, row), type);
    const u64 other_rank = rank_of(load(work->buffer[c], type, other), type);
    if (rank != other_rank) return rank < other_rank;
  }
  return row < other;
}

FUNCTION u64 visit(u64 i, const job* work) {
  const u64 rows = work->number[4];
  const bool counts = work->number[6] != 0;
  const u64 row = load(work->buffer[3], work->number[3], counts ? work->number[5] - 1 : i);
  if (row >= rows) return !counts;
  if (counts) return !comes_before(row, i, work);
  if (i == 0) return 0;
  const u64 previous = load(work->buffer[3], work->number[3], i - 1);
  return previous >= rows || !comes_before(previous, row, work);
}
