// Elements whose width is a run-time value.

#include "kernels/base/integers.h"

// Runs `statement` with `element` naming the unsigned type of that many bytes. The statement holds no
// barrier, and no comma outside parentheses.
#define WITH_WIDTH(bytes, statement) \
  if ((bytes) == 4) {                \
    typedef u32 element;             \
    statement;                       \
  } else if ((bytes) == 8) {         \
    typedef u64 element;             \
    statement;                       \
  } else if ((bytes) == 2) {         \
    typedef u16 element;             \
    statement;                       \
  } else if ((bytes) == 1) {         \
    typedef u8 element;              \
    statement;                       \
  } else {                           \
    typedef uint4 element;           \
    statement;                       \
  }

FUNCTION void store_index(__global void* indices, i64 at, u64 index, u32 bytes) {
  if (bytes == 8) {
    ((__global u64*)indices)[at] = index;
  } else {
    ((__global u32*)indices)[at] = (u32)index;
  }
}

FUNCTION i64 load_index(__global const void* indices, i64 at, u32 bytes) {
  return bytes == 8 ? ((__global const i64*)indices)[at] : ((__global const i32*)indices)[at];
}
