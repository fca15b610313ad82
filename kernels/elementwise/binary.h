#pragma once

#include "kernels/elementwise/map.h"

BEGIN_COMMON

// Integers of both signs share a kernel, and differ only in division.
enum { BINARY_ADD, BINARY_SUBTRACT, BINARY_MULTIPLY, BINARY_DIVIDE, BINARY_DIVIDE_UNSIGNED };

END_COMMON
