// Whether key i of a dense array comes no later than the last slot of its lane's sorted top-k. Where
// check_top_k finds no fault, at least k keys of each lane do, so a total of k a lane proves the result.
// Numbers and buffers: as for check_top_k.

FUNCTION u64 visit(u64 i, const job* work) {
  const i64 type = work->number[0];
  const u64 length = work->number[2], stride = work->number[3], k = work->number[4];
  const u64 last_slot = (i / stride / length * k + k - 1) * stride + i % stride;
  const u64 last = rank_of(load(work->buffer[1], type, last_slot), type);
  const u64 rank = rank_of(load(work->buffer[0], type, i), type);
  return rank > last ||
         (rank == last && i / stride % length <= load(work->buffer[2], work->number[1], last_slot));
}
