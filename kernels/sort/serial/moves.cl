// One thread moves keys and their payload into an order. They pass through shared memory, where they replace
// the words, so an output may be its input.

#pragma parameters KEY_BYTES

#include "kernels/order/records.cl"
#include "kernels/thread/serial/ordering.cl"

// The elements to move: `count` of them from `first` on, and then `more` from `second` on.
typedef struct {
  u64 first;
  u64 second;
  u32 count;
  u32 more;
} two_ranges;

// Writes `element`, an expression in the position `source`, for each position of `order` in turn.
#define WRITE_IN_ORDER(type, to, to_stride, count, element)           \
  if (order) {                                                        \
    ROLLED for (i64 i = 0; i < (count); ++i) {                        \
      const u32 source = order[i];                                    \
      ((__global type*)(to))[i * (to_stride)] = (type)(element);      \
    }                                                                 \
  } else {                                                            \
    ROLLED for (i64 source = 0; source < (count); ++source) {         \
      ((__global type*)(to))[source * (to_stride)] = (type)(element); \
    }                                                                 \
  }

#define STAGE(type, from, from_stride, first, count, skipped)               \
  ROLLED for (i64 i = 0; i < (count); ++i) {                                \
    ((__local type*)staged)[(skipped) + i] =                                \
        ((__global const type*)(from))[((i64)(first) + i) * (from_stride)]; \
  }

#define MOVE(from_type, to_type, from, from_stride, to, to_stride)                             \
  {                                                                                            \
    STAGE(from_type, from, from_stride, ranges.first, ranges.count, 0);                        \
    STAGE(from_type, from, from_stride, ranges.second, ranges.more, ranges.count);             \
    WRITE_IN_ORDER(to_type, to, to_stride, count, ((__local const from_type*)staged)[source]); \
  }

// `to` starts at the first element to write, and `order` is as `order_words` returns it. Without values, an
// index is a place in `from`, and there is no second range.
LARGE_FUNCTION void move_in_order(records from, two_ranges ranges, __local const u16* order, records to,
                                  __local void* staged) {
  const u32 count = ranges.count + ranges.more;
  if (to.keys) MOVE(key_bits, key_bits, from.keys, from.key_stride, to.keys, to.key_stride);
  if (!to.payload) return;
  if (!from.payload && to.payload_bytes == 8) {
    WRITE_IN_ORDER(u64, to.payload, to.payload_stride, count, ranges.first + source);
  } else if (!from.payload) {
    WRITE_IN_ORDER(u32, to.payload, to.payload_stride, count, ranges.first + source);
  } else if (from.payload_bytes != to.payload_bytes) {
    MOVE(u32, u64, from.payload, from.payload_stride, to.payload, to.payload_stride);
  } else {
    WITH_WIDTH(to.payload_bytes,
               MOVE(element, element, from.payload, from.payload_stride, to.payload, to.payload_stride));
  }
}

FUNCTION void load_range(const key_order* order, records from, u64 first, u32 count, __local word* words) {
  read_words(order, from.keys + (i64)first * from.key_stride, from.key_stride, count, words);
}

// Sorts the `count` elements from `first` on into the same places of `to`.
FUNCTION void sort_range(const key_order* order, records from, records to, u64 first, u32 count,
                         ordering_room room) {
  load_range(order, from, first, count, room.words);
  const two_ranges ranges = {first, first, count, 0};
  move_in_order(from, ranges, order_words(room, count), records_after(to, first), room.words);
}
