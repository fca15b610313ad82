// One term of a sum that checks `unique`; job.h names the sums.
// Numbers: key type, index type, which sum, distinct keys, consecutive.
// Buffers: keys, distinct keys, their counts, the inverse.

FUNCTION u64 visit(u64 i, const job* work) {
  const i64 type = work->number[0];
  const i64 index_type = work->number[1];
  __global const u8* keys = work->buffer[0];
  __global const u8* distinct = work->buffer[1];
  const u64 before = i == 0 ? 0 : i - 1;
  switch (work->number[2]) {
    case SUM_OF_KEYS: return hash(rank_of(load(keys, type, i), type));
    case SUM_OF_COUNTED_KEYS:
      return hash(rank_of(load(distinct, type, i), type)) * load(work->buffer[2], index_type, i);
    case SUM_OF_HEADS:
      return i == 0 || rank_of(load(keys, type, before), type) != rank_of(load(keys, type, i), type);
    case SUM_OF_DISORDERS: {
      const u64 previous = rank_of(load(distinct, type, before), type);
      const u64 rank = rank_of(load(distinct, type, i), type);
      return i != 0 && (work->number[4] ? previous == rank : previous >= rank);
    }
    default: {
      const u64 place = load(work->buffer[3], index_type, i);
      return place >= (u64)work->number[3] ||
             rank_of(load(distinct, type, place), type) != rank_of(load(keys, type, i), type);
    }
  }
}
