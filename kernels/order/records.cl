// Where some keys and their payload lie in global memory. The payload is their values, or else their indices.

#pragma parameters KEY_BYTES

#include "kernels/base/hints.cl"
#include "kernels/base/widths.cl"
#include "kernels/order/key_order.cl"

// Either pointer may be null.
typedef struct {
  __global key_bits* keys;
  __global u8* payload;
  i64 key_stride;
  i64 payload_stride;
  u32 payload_bytes;
} records;

// The payload's width in a launch's inputs, and in its outputs. They differ where indices are made from
// positions, or are widened from 4 bytes to 8.
FUNCTION u32 bytes_read(records from) { return SPECIALIZED(VALUE_BYTES, from.payload_bytes); }
FUNCTION u32 bytes_written(records to) { return SPECIALIZED(PAYLOAD_BYTES, to.payload_bytes); }

FUNCTION bool has_values(records from) { return SPECIALIZED(VALUE_BYTES, from.payload != 0) != 0; }
FUNCTION bool has_payload(records to) { return SPECIALIZED(PAYLOAD_BYTES, to.payload != 0) != 0; }

FUNCTION records records_after(records from, u64 skipped) {
  if (from.keys) from.keys += (i64)skipped * from.key_stride;
  if (from.payload) from.payload += (i64)skipped * from.payload_stride * from.payload_bytes;
  return from;
}

// Starts a dense payload on its way into the cache.
FUNCTION void prefetch_payload(records from, u32 count) {
  enum { CACHE_LINE = 128 };
  const u32 bytes = from.payload && from.payload_stride == 1 ? count * from.payload_bytes : 0;
  ROLLED for (u32 at = thread_index() * CACHE_LINE; at < bytes; at += block_threads() * CACHE_LINE) {
    prefetch_line(from.payload + at);
  }
}
