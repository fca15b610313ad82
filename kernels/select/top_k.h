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
  u8 team_shift;      // a lane has a team of 2^team_shift threads
  u8 teams_shift;     // and a block has 2^teams_shift teams
  u8 reads_across;    // neighbouring threads take neighbouring lanes, as those are neighbours in memory
  u8 writes_across;   // the same for the outputs
  u32 chunk_length;   // at least k; each chunk of a lane fills k slots of the outputs
  u32 lane_blocks;    // that take the same chunk of all lanes
  u32 writers_shift;  // 2^writers_shift threads write one lane's results; at least a team, and only that
                      // across
  divisor by_lane_blocks;
} top_k_network_arguments;

// The lists of top_k_network are a table of items, with a column for each thread's list and a row for
// each entry of a list. One more column than there are threads puts the entries of a list in different banks.
COMMON_FUNCTION u32 top_k_network_columns(u32 threads) { return threads + 1; }

// Its shared memory starts with the offsets of each team's lane. The lists and the lengths of the teams'
// chunks follow.
typedef struct {
  u32 lists, lengths, bytes;
} top_k_network_layout;

COMMON_FUNCTION top_k_network_layout lay_out_top_k_network(u32 threads, u32 teams, u32 list_bytes) {
  top_k_network_layout at = {0, 0, teams * MAX_OPERANDS * 8};
  at.lists = next_array(&at.bytes, top_k_network_columns(threads) * list_bytes);
  at.lengths = next_array(&at.bytes, teams * 4);
  return at;
}

END_COMMON
