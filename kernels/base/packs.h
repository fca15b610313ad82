#pragma once

// How many elements one access to memory moves.

#include "kernels/base/integers.h"

BEGIN_COMMON

// A WIDE kernel moves 16 bytes in an access, for elements of up to this many bytes. Larger elements use the
// memory bus well enough one at a time, so no kernel is built WIDE for them.
enum { WIDEST_IN_VECTOR = 4 };

#define LANESORT_VECTOR_LENGTH(bytes, wide) ((wide) ? 16 / (bytes) : 1)

END_COMMON
