// Hints to the compiler and the cache. They change no result, and do nothing without PTX.

#include "kernels/base/integers.h"

// The same value, which the compiler takes for a new one. What follows from it is then computed again instead
// of being kept in registers.
FUNCTION u32 afresh(u32 value) {
#if HAS_PTX
  asm volatile("" : "+r"(value));
#endif
  return value;
}

FUNCTION void prefetch_line(__global const u8* address) {
#if HAS_PTX
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}
