// Brings the values of a tile to shared memory, where they wait while their keys are ranked.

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
