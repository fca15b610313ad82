// An item is what the on-chip sorts compare: a word and, if WITH_POSITIONS, below it the key's position in
// its tile. Positions make all items differ, so any sort of them is stable. Beside a key of one or two bytes
// a position has 16 bits.
//
// With AS_DOUBLE a position has 16 bits beside a key of four bytes, too. The 48 bits are then also a denormal
// double, which orders, adds and subtracts exactly as the integer does, but on the GPU's units for doubles,
// which relieves its integer units.

#pragma parameters KEY_BYTES WITH_POSITIONS AS_DOUBLE

#include "kernels/order/items.h"
#include "kernels/order/key_order.cl"

enum {
  LIMBS = LANESORT_ITEM_LIMBS(KEY_BYTES, WITH_POSITIONS),
  SHORT_POSITION = WITH_POSITIONS && (LIMBS == 1 || AS_DOUBLE)
};

typedef struct ALIGNED(LIMBS == 2 ? 8 : 4) {
  u32 limb[LIMBS];  // the least significant first
} item;

FUNCTION u64 top_limbs(item x) { return upsample(x.limb[LIMBS - 1], x.limb[LIMBS > 1 ? LIMBS - 2 : 0]); }

FUNCTION item make_item(word key, u32 position) {
  item made;
  made.limb[0] = position;
  made.limb[LIMBS > 1 ? WITH_POSITIONS : 0] = AS_DOUBLE ? (u32)key >> 16 : (u32)key;
  if (SHORT_POSITION) made.limb[0] = (u32)key << 16 | position;
  if (KEY_BYTES == 8) made.limb[LIMBS - 1] = (u32)((u64)key >> 32);
  return made;
}

// Not less than any item: it pads a tile.
FUNCTION item last_item() {
  item made;
  UNROLL for (int i = 0; i < LIMBS; ++i) made.limb[i] = AS_DOUBLE && i == 1 ? 0xFFFF : ~0u;
  return made;
}

// For an item of two limbs.
FUNCTION item item_of_bits(u64 both) {
  item made;
  made.limb[0] = (u32)both;
  made.limb[LIMBS - 1] = (u32)(both >> 32);
  return made;
}

// In one access where the item has two limbs.
FUNCTION item read_item(__local const item* place) {
  if (LIMBS != 2) return *place;
  return item_of_bits(*(__local const u64*)place);
}

FUNCTION word item_word(item x) {
  if (KEY_BYTES == 8) return (word)top_limbs(x);
  if (AS_DOUBLE) return (u32)(top_limbs(x) >> 16);
  return SHORT_POSITION ? x.limb[0] >> 16 : x.limb[LIMBS - 1];
}

FUNCTION u32 item_position(item x) { return SHORT_POSITION ? x.limb[0] & 0xFFFF : x.limb[0]; }

FUNCTION bool item_less(item a, item b) {
  if (LIMBS == 1) return a.limb[0] < b.limb[0];
#if HAS_DOUBLE
  if (AS_DOUBLE) return as_double(top_limbs(a)) < as_double(top_limbs(b));
#endif
  if (LIMBS == 2) return top_limbs(a) < top_limbs(b);
  return (top_limbs(a) < top_limbs(b)) | ((top_limbs(a) == top_limbs(b)) & (a.limb[0] < b.limb[0]));
}

FUNCTION item choose(bool first, item a, item b) {
  UNROLL for (int i = 0; i < LIMBS; ++i) b.limb[i] = first ? a.limb[i] : b.limb[i];
  return b;
}

FUNCTION item lesser_or_greater(item a, item b, bool greater) {
  if (LIMBS > 1) return choose(item_less(a, b) != greater, a, b);
  a.limb[0] = greater ? max(a.limb[0], b.limb[0]) : min(a.limb[0], b.limb[0]);
  return a;
}

// Leaves the lesser item in `low`.
FUNCTION void order_pair(item* low, item* high) {
#if HAS_DOUBLE
  if (AS_DOUBLE) {
    const double first = as_double(top_limbs(*low)), second = as_double(top_limbs(*high));
    const double twice_excess = (first - second) + fabs(first - second);
    *low = item_of_bits(as_ulong(fma(twice_excess, -0.5, first)));
    *high = item_of_bits(as_ulong(fma(twice_excess, 0.5, second)));
    return;
  }
#endif
#if HAS_PTX
  if (LIMBS == 2) {  // As PTX, a network of these compiles in half the time.
    asm("{ .reg .b64 a, b; .reg .b32 t, u; .reg .pred p;"
        "  mov.b64 a, {%0, %1}; mov.b64 b, {%2, %3}; setp.lt.u64 p, a, b;"
        "  selp.b32 t, %2, %0, p; selp.b32 %0, %0, %2, p; mov.b32 %2, t;"
        "  selp.b32 u, %3, %1, p; selp.b32 %1, %1, %3, p; mov.b32 %3, u; }"
        : "+r"(low->limb[0]), "+r"(low->limb[LIMBS - 1]), "+r"(high->limb[0]), "+r"(high->limb[LIMBS - 1]));
    return;
  }
#endif
  const item a = *low;
  const item b = *high;
  const bool ordered = item_less(a, b);
  *low = LIMBS == 1 ? lesser_or_greater(a, b, false) : choose(ordered, a, b);
  *high = LIMBS == 1 ? lesser_or_greater(a, b, true) : choose(ordered, b, a);
}
