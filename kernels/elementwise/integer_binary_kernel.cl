// The four basic operations on integers, which wrap.

#pragma parameters WIDE TILED BYTES

#include "kernels/base/packs.cl"
#include "kernels/elementwise/binary.h"

enum {
  OUT_BYTES = BYTES,
  A_BYTES = BYTES,
  B_BYTES = BYTES,
  C_BYTES = 0,
  OPERATIONS = BINARY_DIVIDE_UNSIGNED + 1,
  LIMB_OPERATIONS = BINARY_SUBTRACT + 1
};

typedef WORD_OF(BYTES) integer;

FUNCTION integer unsigned_quotient(integer x, integer y) { return y == 0 ? 0 : x / y; }

FUNCTION bool is_negative(integer x) { return x >> (8 * BYTES - 1) != 0; }
FUNCTION integer negated_if(bool condition, integer x) { return condition ? (UNSIGNED_OF(BYTES))(0 - x) : x; }

// By magnitudes, so that the least integer over -1 wraps to itself on every device.
FUNCTION integer signed_quotient(integer x, integer y) {
  return negated_if(is_negative(x ^ y),
                    unsigned_quotient(negated_if(is_negative(x), x), negated_if(is_negative(y), y)));
}

// The top bit of each narrow element of a limb. Adding those bits apart keeps a carry from reaching the next
// element.
FUNCTION integer top_bits() { return BYTES == 1 ? 0x80808080u : BYTES == 2 ? 0x80008000u : 0; }

FUNCTION pack apply(const map_arguments* arguments, const int operation, pack a, pack b, pack c) {
  const integer x = (integer)bits_in(a), y = (integer)bits_in(b);
  switch (operation) {
    case BINARY_ADD: return pack_of(((x & ~top_bits()) + (y & ~top_bits())) ^ ((x ^ y) & top_bits()));
    case BINARY_SUBTRACT: return pack_of(((x | top_bits()) - (y & ~top_bits())) ^ (~(x ^ y) & top_bits()));
    case BINARY_MULTIPLY: return pack_of(x * y);
    case BINARY_DIVIDE: return pack_of(signed_quotient(x, y));
    default: return pack_of(unsigned_quotient(x, y));
  }
}

#include "kernels/elementwise/map.cl"

FUNCTION void run(const map_arguments* a, map_buffers buffers, __local u32* exchange, __local u8* shared) {
  map_elements(a, buffers, shared);
}
