#pragma once

#include "kernels/base/integers.h"

BEGIN_COMMON

// How the bits of an integer element become a wider number. Any byte but 0 of a bool counts as 1.
enum { UNSIGNED_INTEGER, SIGNED_INTEGER, BOOL_INTEGER };

COMMON_FUNCTION u64 widened_integer(u64 bits, u32 bytes, u32 kind) {
  const u32 above = 64 - 8 * bytes;
  if (kind == BOOL_INTEGER) return bits != 0 ? 1 : 0;
  return kind == SIGNED_INTEGER ? (u64)((i64)(bits << above) >> above) : bits;
}

END_COMMON
