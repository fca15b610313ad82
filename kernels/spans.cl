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

// The payload's width in a span of a launch's inputs, and in one of its outputs.
FUNCTION u32 bytes_read(span from) { return KNOWN(VALUE_BYTES, from.payload_bytes); }
FUNCTION u32 bytes_written(span to) { return KNOWN(PAYLOAD_BYTES, to.payload_bytes); }

FUNCTION bool has_values(span from) { return KNOWN(VALUE_BYTES, from.payload != 0) != 0; }
FUNCTION bool has_payload(span to) { return KNOWN(PAYLOAD_BYTES, to.payload != 0) != 0; }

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

// Starts a dense payload on its way into the cache.
FUNCTION void prefetch_payload(span from, u32 count) {
  enum { CACHE_LINE = 128 };
  const u32 bytes = from.payload && from.payload_stride == 1 ? count * from.payload_bytes : 0;
  ROLLED for (u32 at = thread_index() * CACHE_LINE; at < bytes; at += block_threads() * CACHE_LINE) {
    prefetch_line(from.payload + at);
  }
}
