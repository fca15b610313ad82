// Writes the results of a segmented top-k.

#pragma parameters KEY_BYTES

#include "kernels/base/widths.cl"
#include "kernels/order/key_order.cl"
#include "kernels/select/segmented/segment_top_k.h"

typedef struct {
  __global key_bits* keys;
  __global void* indices;
} segment_outputs;

// The key at a position if it `exists`, and otherwise the padding.
FUNCTION key_bits key_or_padding(const segment_selection* s, __global const key_bits* keys, u64 position,
                                 bool exists) {
  return exists ? keys[(i64)position * s->key_stride] : (key_bits)s->padding_key;
}

FUNCTION void fill_segment_slot(const segment_selection* s, segment_outputs out, u64 segment, u64 slot,
                                key_bits key, u64 index) {
  out.keys[(i64)segment * s->keys_out_strides[0] + (i64)slot * s->keys_out_strides[1]] = key;
  store_index(out.indices, (i64)segment * s->indices_out_strides[0] + (i64)slot * s->indices_out_strides[1],
              index, s->index_bytes);
}
