// A NUMBER of 4 or 8 bytes as one or two u32, which is how it passes between threads. In this file a "word"
// is such a u32, and has nothing to do with the order of keys.

#pragma parameters NUMBER

#include "kernels/base/integers.h"

enum { NUMBER_WORDS = sizeof(NUMBER) / 4 };

FUNCTION bool numbers_are_integers() { return (NUMBER)1 / 2 == 0; }

typedef union {
  NUMBER value;
  u32 words[NUMBER_WORDS];
} number_in_words;

// The words lie `stride` apart.
FUNCTION void put_number(__local u32* first, u32 stride, NUMBER value) {
  number_in_words split;
  split.value = value;
  UNROLL for (int i = 0; i < NUMBER_WORDS; ++i) first[i * stride] = split.words[i];
}

FUNCTION NUMBER get_number(__local const u32* first, u32 stride) {
  number_in_words joined;
  UNROLL for (int i = 0; i < NUMBER_WORDS; ++i) joined.words[i] = first[i * stride];
  return joined.value;
}
