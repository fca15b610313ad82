#pragma once

// Where a run of keys and its payload lie in global memory.

#include "key_order.cl"
#include "layout.cl"
#include "sort_operands.h"
#include "widths.cl"

// Either pointer may be null.
typedef struct {
  __global key_bits* keys;
  __global u8* payload;
  i64 key_stride;
  i64 payload_stride;
  u32 payload_bytes;
} span;

FUNCTION span span_after(span from, u64 skipped) {
  if (from.keys) from.keys += (i64)skipped * from.key_stride;
  if (from.payload) from.payload += (i64)skipped * from.payload_stride * from.payload_bytes;
  return from;
}

// A whole lane of the inputs (`operand` is KEYS) or of the outputs (KEYS_OUT).
FUNCTION span lane_span(const sort_operands* operands, const int operand, u64 lane, __global key_bits* keys,
                        __global u8* payload) {
  const offsets at = locate_lane(&operands->shape, lane);
  span found;
  found.payload_bytes = operand == KEYS ? operands->value_bytes : operands->payload_bytes;
  found.keys = keys ? keys + at.of[operand] : keys;
  found.payload = payload ? payload + at.of[operand + 1] * found.payload_bytes : payload;
  found.key_stride = operands->shape.axis[0].stride[operand];
  found.payload_stride = operands->shape.axis[0].stride[operand + 1];
  return found;
}

// Starts memory on its way into the cache.
FUNCTION void prefetch_bytes(__global const void* memory, u32 bytes) {
  enum { CACHE_LINE = 128 };
  ROLLED for (u32 at = thread_index() * CACHE_LINE; at < bytes; at += block_threads() * CACHE_LINE) {
    prefetch_line((__global const u8*)memory + at);
  }
}

FUNCTION void prefetch_payload(span from, u32 count) {
  if (from.payload && from.payload_stride == 1) prefetch_bytes(from.payload, count * from.payload_bytes);
}

// Prefetches the keys `distance` on from a tile, which a block that starts soon would else wait for. The
// distance is 0 unless the keys lie lane after lane without gaps.
FUNCTION void prefetch_keys_ahead(const layout* shape, u32 distance, u32 lane, u64 start, span from,
                                  u32 count) {
  const u64 lanes_left = (shape->rank > 1 ? shape->axis[1].extent : 1) - lane;
  if (distance != 0 && start + distance + count <= lanes_left * shape->axis[0].extent) {
    prefetch_bytes(from.keys + distance, count * KEY_BYTES);
  }
}
