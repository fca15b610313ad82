// Copies a strided array, and extends narrower elements with zeros. Parameters: BYTES, SOURCE_BYTES, and
// those of map.cl.

#include "map.h"
#include "packs.cl"

typedef map_arguments copy_arguments;
enum { OUT_BYTES = BYTES, A_BYTES = SOURCE_BYTES, B_BYTES = 0, C_BYTES = 0, OPERATIONS = 1 };

FUNCTION pack apply(const map_arguments* arguments, const int operation, pack a, pack b, pack c) { return a; }

#include "map.cl"
