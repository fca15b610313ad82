// Arrays of words in the address space SPACE. The compiler turns these loops into vector instructions.

#pragma parameters KEY_BYTES SPACE

#include "kernels/order/key_order.cl"
#include "kernels/thread/serial/ordering.h"

// Unrolls a loop, which UNROLL does only on a GPU.
#define IN_LINE _Pragma("unroll")

// PoCL compiles all that is inlined into a kernel three times, and any other function once.
#if FOR_MESA
#define LARGE_FUNCTION FUNCTION
#else
#define LARGE_FUNCTION static __attribute__((noinline))
#endif

// A comparison of two vectors of words gives -1 where it holds, and 0 elsewhere.
#if KEY_BYTES == 8
typedef ulong8 word_vector;
typedef long8 truth_vector;
#else
typedef uint8 word_vector;
typedef int8 truth_vector;
#endif

FUNCTION word_vector vector_at(SPACE const word* words) { return vload8(0, words); }

LARGE_FUNCTION void read_words(const key_order* given, __global const key_bits* restrict keys, i64 stride,
                               u32 count, SPACE word* restrict words) {
  const key_order order = *given;
  if (kind_of_order(&order) == ORDER_INTEGERS) {
    ROLLED for (i64 i = 0; i < count; ++i) words[i] = integer_word(&order, keys[i * stride]);
  } else if (kind_of_order(&order) == ORDER_FLOAT_BITS) {
    ROLLED for (i64 i = 0; i < count; ++i) words[i] = float_bits_word(&order, keys[i * stride]);
  } else {
    ROLLED for (i64 i = 0; i < count; ++i) words[i] = float_value_word(&order, keys[i * stride]);
  }
}

typedef struct {
  word least;
  word greatest;
  word varying;  // the bits that differ among the words
  u32 descents;  // how many words are below the one before
} word_survey;

// Of at least one word.
FUNCTION word_survey survey_words(SPACE const word* words, u32 count) {
  const word first = words[0];
  word least = first, greatest = first, varying = 0, descents = 0;
  ROLLED for (i64 i = 1; i < count; ++i) {
    const word next = words[i];
    least = next < least ? next : least;
    greatest = next > greatest ? next : greatest;
    varying |= next ^ first;
    descents += next < words[i - 1];
  }
  const word_survey found = {least, greatest, varying, (u32)descents};
  return found;
}
