// Finds the row that sorts first in each group; see order_by.h. A warp takes a group, and a thread every 32nd
// of its rows. A row is *running* while it ties for first place in all columns so far, and only such rows are
// read from the next column.

#include "kernels/table/order_by/columns.cl"
#include "kernels/warp/max.cl"

typedef struct {
  __global const void* keys_0;
  __global const void* keys_1;
  __global const void* keys_2;
  __global const u8* valid_0;
  __global const u8* valid_1;
  __global const u8* valid_2;
  __global const void* lengths;
  __global u32* running;  // from one launch to the next, a mask for each thread
  __global u32* leaders;
  __global i32* group_count;
} lead_groups_buffers;

// Moves the first rows of the mask `left` to a batch, and returns which entries of that exist. `bits` gets
// each row's bit of the mask.
FUNCTION u32 take_running(u32* left, u32 first_row, u32* rows, u32* bits) {
  u32 existing = 0;
  UNROLL for (int j = 0; j < ROW_BATCH; ++j) {
    bits[j] = *left & (0 - *left);
    rows[j] = first_row + popcount(bits[j] - 1) * WARP;
    if (bits[j] != 0) existing |= 1u << j;
    *left -= bits[j];
  }
  return existing;
}

FUNCTION u32 valid_among(const table_column* column, __global const u8* validity, u32 first_row, u32 left) {
  if (!column->has_nulls) return left;
  u32 found = 0;
  while (left != 0) {
    u32 rows[ROW_BATCH];
    u32 bits[ROW_BATCH];
    const u32 valid = load_validity(column, validity, rows, take_running(&left, first_row, rows, bits));
    UNROLL for (int j = 0; j < ROW_BATCH; ++j) found |= valid >> j & 1 ? bits[j] : 0;
  }
  return found;
}

// Those of a thread's rows that have its least word, which goes to `least`.
FUNCTION u32 least_among(const table_column* column, __global const void* keys, u32 first_row, u32 left,
                         u64* least) {
  u32 found = 0;
  while (left != 0) {
    u32 rows[ROW_BATCH];
    u32 bits[ROW_BATCH];
    u64 words[ROW_BATCH];
    load_column(column, keys, rows, take_running(&left, first_row, rows, bits), words);
    UNROLL for (int j = 0; j < ROW_BATCH; ++j) {
      if (bits[j] != 0 && words[j] < *least) *least = words[j], found = 0;
      if (words[j] == *least) found |= bits[j];
    }
  }
  return found;
}

// Those of the rows in the running that tie for the first place in a column.
FUNCTION u32 leading_in(const table_column* column, __global const void* keys, __global const u8* validity,
                        u32 first_row, u32 running, __local u32* exchange) {
  const u32 valid = valid_among(column, validity, first_row, running);
  const u32 nulls = running & ~valid;
  const bool has_earlier = warp_max(column->nulls_first ? nulls : valid, exchange) != 0;
  const bool nulls_lead = has_earlier == (column->nulls_first != 0);
  u64 least = ~(u64)0;
  const u32 found = least_among(column, keys, first_row, nulls_lead ? 0 : valid, &least);
  const bool leads = warp_max_u64(~least, exchange) == ~least;
  return nulls_lead ? nulls : leads ? found : 0;
}

FUNCTION void run(const lead_groups_arguments* a, lead_groups_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const column_batch* batch = &a->batch;
  const u32 count = (u32)count_rows(batch->rows, buffers.lengths), group_rows = 1u << a->group_bits;
  const u32 thread = block_index() * block_threads() + thread_index(), group = thread / WARP;
  const u32 first_row = (group << a->group_bits) + index_in_warp();
  const u32 own_rows = (min(count - min(count, first_row), group_rows - index_in_warp()) + WARP - 1) / WARP;

  // Narrow down the running rows, column by column.
  u32 running = own_rows == 0 ? 0 : batch->first != 0 ? buffers.running[thread] : ~0u >> (WARP - own_rows);
  ROLLED for (u32 c = 0; c < batch->count; ++c) {
#if HAS_SUBGROUPS
    if (subgroup_sum(popcount(running)) <= 1) break;
#endif
    running = leading_in(&batch->columns[c], OF_COLUMN(buffers, keys, c), OF_COLUMN(buffers, valid, c),
                         first_row, running, exchange);
  }

  // Of rows that tie in every column, the first leads.
  const u32 own_first = first_row + popcount(~running & (running - 1)) * WARP;
  const u32 leader = ~warp_max(running != 0 ? ~own_first : 0, exchange);
  if (own_rows != 0 && !a->is_last) buffers.running[thread] = running;
  if (own_rows != 0 && a->is_last && index_in_warp() == 0) buffers.leaders[group] = leader;
  if (thread == 0) *buffers.group_count = (i32)((count + group_rows - 1) >> a->group_bits);
}
