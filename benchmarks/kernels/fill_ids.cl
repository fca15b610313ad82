// Makes element i of a dense array of ids that start at 0.
// Numbers: type, kind of ids, seed, the number that the kind takes, size. Buffer: the array.

// A bijection of the numbers of this many bits.
FUNCTION u64 shuffled(u64 number, u32 bits, u64 seed) {
  for (u64 round = 0; round < 3; ++round) {
    number = (number * (hash(seed + round) | 1) + round) & low_bits(bits);
    number ^= number >> (bits / 2 + 1);
  }
  return number;
}

FUNCTION u64 visit(u64 i, const job* work) {
  const u64 seed = hash(work->number[2]), count = work->number[3];
  u64 id = hash(seed + i) % count;
  if (work->number[1] == IDS_IN_RUNS) id = i * count / work->number[4];
  if (work->number[1] == IDS_DISTINCT) id = shuffled(i, (u32)count, seed);
  store(work->buffer[0], work->number[0], i, whole_key((i64)id, work->number[0]));
  return 0;
}
