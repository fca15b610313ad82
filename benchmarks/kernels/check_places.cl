// Counts the queries whose place is not the first at which they could join their lane of ascending keys.
// Numbers: key type, index type, the keys of a lane, its queries. Buffers: keys, queries, places.

FUNCTION u64 visit(u64 i, const job* work) {
  const i64 type = work->number[0];
  const u64 length = work->number[2], lane = i / work->number[3] * length;
  const u64 query = rank_of(load(work->buffer[1], type, i), type),
            place = load(work->buffer[2], work->number[1], i);
  if (place > length) return 1;
  return (place > 0 && rank_of(load(work->buffer[0], type, lane + place - 1), type) >= query) ||
         (place < length && rank_of(load(work->buffer[0], type, lane + place), type) < query);
}
