// The logistic function of each element. Parameters: those of reals.cl and map.cl.

#include "map.h"
#include "reals.cl"

typedef map_arguments sigmoid_arguments;
enum { OUT_BYTES = BYTES, A_BYTES = BYTES, B_BYTES = 0, C_BYTES = 0, OPERATIONS = 1 };

FUNCTION pack apply(const map_arguments* arguments, const int operation, pack a, pack b, pack c) {
  return rounded(logistic(widened(a)));
}

#include "map.cl"
