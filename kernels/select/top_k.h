#pragma once

#include "kernels/base/layout.h"
#include "kernels/order/key_order.h"

BEGIN_COMMON

// The operands of a selection's layout. The payload is what comes out beside the keys: indices or values.
enum { TOP_K_KEYS, TOP_K_VALUES, TOP_K_KEYS_OUT, TOP_K_PAYLOAD_OUT };

enum {
  PAYLOAD_POSITIONS,  // where each key lies in its lane
  PAYLOAD_INDICES,    // values that are the indices found by an earlier round
  PAYLOAD_VALUES,
};

// What to select, for every top-k kernel.
typedef struct {
  layout shape;  // axis 0 is the lane, with the keys' extent
  key_order order;
  u64 k;
  extra_operand lengths;
  extra_operand valid;
  u64 padding_key;  // for the slots that no key fills
  u8 padding_byte;  // each byte of their values
  u8 has_lengths;
  u8 has_valid;
  u8 has_keys_out;
  u8 sorted;
  u8 payload;
  u8 payload_bytes;
  u8 unused;
} selection;

typedef struct {
  selection select;
  u64 lanes;
  u32 team_shift;     // a lane has a team of 2^team_shift threads
  u32 lanes_fastest;  // neighbouring threads take neighbouring lanes, as those are neighbours in memory
} top_k_network_arguments;

// The shared memory of top_k_network is a table of items, with a column for each thread's list and a row for
// each entry of a list. One more column than there are threads puts the entries of a list in different banks.
COMMON_FUNCTION u32 top_k_network_columns(u32 threads) { return threads + 1; }

END_COMMON
