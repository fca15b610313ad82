// Sorting networks over one thread's registers. Each `count` is a constant of at most 32.

#pragma parameters KEY_BYTES WITH_POSITIONS AS_DOUBLE

#include "kernels/order/items.cl"

// Batcher's merge exchange, which takes any count.
FUNCTION void sort_registers(item* items, const int count) {
  UNROLL for (int level = 4; level >= 0; --level) {
    const int p = 1 << level;
    UNROLL for (int i = 0; i < count; ++i) {
      if (i + p < count && (i & p) == 0) order_pair(&items[i], &items[i + p]);
    }
    UNROLL for (int above = 4; above > 0; --above) {
      const int distance = (1 << above) - p;
      UNROLL for (int i = 0; i < count; ++i) {
        if (distance > 0 && i + distance < count && (i & p) != 0) order_pair(&items[i], &items[i + distance]);
      }
    }
  }
}

// Batcher's odd-even merge of two sorted halves, whose length is a power of two.
FUNCTION void merge_halves(item* items, const int count) {
  UNROLL for (int i = 0; i < count / 2; ++i) order_pair(&items[i], &items[i + count / 2]);
  UNROLL for (int level = 3; level >= 0; --level) {
    const int distance = 1 << level;
    UNROLL for (int i = 0; i < count; ++i) {
      if (i + distance < count && (i & distance) != 0) order_pair(&items[i], &items[i + distance]);
    }
  }
}

// Sorts a bitonic sequence: halves it while its length is even, then sorts the parts of odd length outright.
FUNCTION void sort_bitonic(item* items, const int count) {
  const int odd_part = count / (count & -count);
  UNROLL for (int level = 4; level >= 0; --level) {
    const int distance = odd_part << level;
    UNROLL for (int i = 0; i < count; ++i) {
      if (distance < count && i / distance % 2 == 0) order_pair(&items[i], &items[i + distance]);
    }
  }
  UNROLL for (int i = 0; i < count; i += odd_part) sort_registers(items + i, odd_part);
}
