#pragma once

// How many elements one access to memory moves.

#include "kernels/base/integers.h"

BEGIN_COMMON

// Wider elements fill the memory bus one at a time, and have no wide variants.
enum { WIDEST_IN_VECTOR = 4 };

#define LANESORT_VECTOR_LENGTH(bytes, wide) ((wide) ? 16 / (bytes) : 1)

END_COMMON
