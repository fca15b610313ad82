#pragma once

#include "map.h"

BEGIN_SHARED_TYPES

// Integers of both signs share a kernel, and differ only in division.
enum { BINARY_ADD, BINARY_SUBTRACT, BINARY_MULTIPLY, BINARY_DIVIDE, BINARY_DIVIDE_UNSIGNED };

END_SHARED_TYPES
