// The order of a few words, by comparing all pairs without a branch. A word's rank is the number of lesser
// words, and of equal ones before it.

#pragma parameters KEY_BYTES

#pragma instantiate "kernels/thread/serial/words.cl" with SPACE = __local

// For up to four words. Those that are missing count as the greatest.
FUNCTION void rank_four(__local const word* words, u32 start, u32 count, __local u16* order) {
  const word a = words[0], b = count > 1 ? words[1] : ~(word)0, c = count > 2 ? words[2] : ~(word)0,
             d = count > 3 ? words[3] : ~(word)0;
  const u32 ab = b < a, ac = c < a, ad = d < a, bc = c < b, bd = d < b, cd = d < c;
  order[ab + ac + ad] = (u16)start;
  order[1 - ab + bc + bd] = (u16)(start + 1);
  order[2 - ac - bc + cd] = (u16)(start + 2);
  order[3 - ad - bd - cd] = (u16)(start + 3);
}

// Writes the order of the `count` words from `start` on to the same places of `order`. Up to a vector of
// places after those are overwritten too.
FUNCTION void order_by_ranks(__local const word* words, u32 start, u32 count, __local u16* order) {
  words += start;
  order += start;
  if (count <= 4) {
    rank_four(words, start, count, order);
    return;
  }
  const truth_vector places = (truth_vector)(0, 1, 2, 3, 4, 5, 6, 7);
  ROLLED for (u32 first = 0; first < count; first += WORD_VECTOR) {
    const word_vector mine = vector_at(words + first);
    const u32 end = min(first + WORD_VECTOR, count);

    // Both sums count downwards, as Oclgrind miscomputes the subtraction of a comparison of vectors.
    truth_vector before = 0, after = 0, ahead = places;
    u32 j = 0;
    for (; j < first; ++j) before += words[j] <= mine;
    ROLLED for (; j < end; ++j, ahead -= 1) before += (words[j] < mine) | ((words[j] == mine) & (ahead > 0));
    for (; j < count; ++j) after += words[j] >= mine;

    // The places past the last word stay where they are.
    const truth_vector own = places + (int)first;
    const truth_vector rank = own >= (int)count ? own : (int)(count - end) + after - before;
    const u16 at = (u16)(start + first);
    order[rank.s0] = at;
    order[rank.s1] = at + 1;
    order[rank.s2] = at + 2;
    order[rank.s3] = at + 3;
    order[rank.s4] = at + 4;
    order[rank.s5] = at + 5;
    order[rank.s6] = at + 6;
    order[rank.s7] = at + 7;
  }
}
