// The values of a tile wait in shared memory while their keys are ranked.

#pragma parameters KEY_BYTES ITEMS

#include "kernels/block/stripes.cl"
#include "kernels/order/records.cl"

// They have arrived after `wait_for_fetches` and a barrier.
FUNCTION void fetch_values(__local void* values, u32 count, records from) {
  if (!has_values(from)) return;
  const stripe mine = stripe_of(count);
  WITH_WIDTH(bytes_read(from), FOR_EACH_AT(mine, const element, from.payload, from.payload_stride,
                                           FETCH((__local element*)values + index_of(mine, j), at)));
}

// Writes the payload of each sorted key, which came from position `source[j]` of the tile: its value, widened
// where a 4-byte index becomes one of 8, or without values that position itself.
FUNCTION void store_payload(stripe mine, const u32* source, __local const void* values, records from,
                            records to) {
  if (bytes_read(from) == bytes_written(to)) {
    WITH_WIDTH(bytes_read(from), FOR_EACH_AT(mine, element, to.payload, to.payload_stride,
                                             *at = ((__local const element*)values)[source[j]]));
  } else if (has_values(from)) {
    FOR_EACH_AT(mine, u64, to.payload, to.payload_stride, *at = ((__local const u32*)values)[source[j]]);
  } else if (bytes_written(to) == 8) {
    FOR_EACH_AT(mine, u64, to.payload, to.payload_stride, *at = source[j]);
  } else {
    FOR_EACH_AT(mine, u32, to.payload, to.payload_stride, *at = source[j]);
  }
}
