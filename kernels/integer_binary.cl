// The four basic operations on integers, which wrap. Parameters: BYTES, and those of map.cl.

#include "binary.h"
#include "packs.cl"

typedef map_arguments integer_binary_arguments;
enum {
  OUT_BYTES = BYTES,
  A_BYTES = BYTES,
  B_BYTES = BYTES,
  C_BYTES = 0,
  OPERATIONS = BINARY_DIVIDE_UNSIGNED + 1
};

typedef WORD_OF(BYTES) word;

FUNCTION word unsigned_quotient(word x, word y) { return y == 0 ? 0 : x / y; }

FUNCTION bool is_negative(word x) { return x >> (8 * BYTES - 1) != 0; }
FUNCTION word negated_if(bool condition, word x) { return condition ? (UNSIGNED_OF(BYTES))(0 - x) : x; }

// By magnitudes, so that the least integer over -1 wraps to itself on every device.
FUNCTION word signed_quotient(word x, word y) {
  return negated_if(is_negative(x ^ y),
                    unsigned_quotient(negated_if(is_negative(x), x), negated_if(is_negative(y), y)));
}

FUNCTION pack apply(const map_arguments* arguments, const int operation, pack a, pack b, pack c) {
  const word x = (word)bits_in(a), y = (word)bits_in(b);
  switch (operation) {
    case BINARY_ADD: return pack_of(x + y);
    case BINARY_SUBTRACT: return pack_of(x - y);
    case BINARY_MULTIPLY: return pack_of(x * y);
    case BINARY_DIVIDE: return pack_of(signed_quotient(x, y));
    default: return pack_of(unsigned_quotient(x, y));
  }
}

#include "map.cl"
