#pragma once

// The top-k of a CPU; see kernels/thread/serial/ordering.h. A thread reads a lane a stretch at a time, and
// keeps the words up to a limit as candidates. Whenever they are many it drops all but about k, which lowers
// the limit.
//
//   serial_top_k     holds the candidates in shared memory, and writes the outputs
//   serial_collect   holds them in scratch, for any k, and leaves the first k to a sort and `top_k_emit`

#include "kernels/select/top_k.h"
#include "kernels/thread/serial/ordering.h"

BEGIN_COMMON

typedef struct {
  u32 crowd;    // this many candidates, which is at least 2 k, are thinned out
  u32 stretch;  // in keys; there is room for so many more candidates
} sieve_sizes;

typedef struct {
  selection select;
  sieve_sizes sieve;
  u64 chunks;  // of all lanes
  u32 lane_chunks;
  u32 chunk_length;
  u32 batch;       // the chunks of a block
  u32 candidates;  // the most; in shared memory their positions follow the ordering's arrays
} serial_top_k_arguments;

typedef struct {
  selection select;
  sieve_sizes sieve;
  u64 lanes;
  u64 room;  // for the candidates of a block
} serial_collect_arguments;

END_COMMON
