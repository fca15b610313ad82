// Makes the keys that a round sorts; see order_by.h. The launch with the table's first columns starts the
// keys, and any others add their columns' bits.

#include "kernels/table/order_by/columns.cl"

typedef struct {
  __global const void* keys_0;
  __global const void* keys_1;
  __global const void* keys_2;
  __global const u8* valid_0;
  __global const u8* valid_1;
  __global const u8* valid_2;
  __global const void* lengths;
  __global const row_string* string;  // null if the string fits 64 bits
  __global const tied_row* tied;      // null but in a later round's first launch, which fills the next two
  __global u32* list;                 // of the rows; null for all of the table
  __global u32* slots;
  __global void* packed;
} pack_rows_buffers;

// How to move those bits of a number that a round takes to their place in its key.
typedef struct {
  u64 mask;  // 0 if it takes none
  u32 down;
  u32 up;
} bit_move;

FUNCTION bit_move move_for(sort_round round, u32 first_bit, u32 bits) {
  const u32 first = max(first_bit, round.first_bit), end = min(first_bit + bits, round.end_bit);
  const bit_move none = {0, 0, 0};
  if (first >= end) return none;
  const bit_move some = {~(u64)0 >> (64 - (end - first)), first_bit + bits - end, round.end_bit - end};
  return some;
}

FUNCTION void add_column(const table_column* column, column_field field, sort_round round,
                         __global const void* keys, __global const u8* validity, const u32* rows,
                         u32 existing, u64* packed) {
  const bit_move of_null = move_for(round, field.first_bit - column->has_nulls, column->has_nulls);
  const bit_move of_word = move_for(round, field.first_bit, field.bits);
  if ((of_null.mask | of_word.mask) == 0) return;
  u64 words[ROW_BATCH];
  load_column(column, keys, rows, of_word.mask != 0 ? existing : 0, words);
  const u32 valid = load_validity(column, validity, rows, existing);
  UNROLL for (int j = 0; j < ROW_BATCH; ++j) {
    if (valid >> j & 1) packed[j] |= ((words[j] - field.low) >> of_word.down & of_word.mask) << of_word.up;
  }
  if (of_null.mask == 0) return;
  const u32 later = column->nulls_first ? valid : ~valid;
  UNROLL for (int j = 0; j < ROW_BATCH; ++j) packed[j] |= (u64)(later >> j & 1) << of_null.up;
}

// Starts the keys with the numbers of their runs, and unpacks the list of ties.
FUNCTION void take_ties(pack_rows_buffers buffers, sort_round round, u32 start, u32 existing, u32* rows,
                        u64* packed) {
  u32 slots[ROW_BATCH];
  UNROLL for (int j = 0; j < ROW_BATCH; ++j) {
    const tied_row tied = buffers.tied[existing >> j & 1 ? batch_entry(start, j) : 0];
    rows[j] = tied.row;
    slots[j] = tied.slot;
    packed[j] = round.runs > 1 ? (u64)tied.run << (round.end_bit - round.first_bit) : 0;
  }
  UNROLL for (int j = 0; j < ROW_BATCH; ++j) {
    if (existing >> j & 1)
      buffers.list[batch_entry(start, j)] = rows[j], buffers.slots[batch_entry(start, j)] = slots[j];
  }
}

// Runs `statement` with `at` pointing at the packed key of each entry `j` below `end`.
#define FOR_EACH_PACKED_AS(type, end, statement)                                \
  UNROLL for (int j = 0; j < ROW_BATCH; ++j) {                                  \
    __global type* at = (__global type*)buffers.packed + batch_entry(start, j); \
    if (batch_entry(start, j) < end) statement;                                 \
  }
#define FOR_EACH_PACKED(end, statement)     \
  if (a->key_bytes == 8) {                  \
    FOR_EACH_PACKED_AS(u64, end, statement) \
  } else if (a->key_bytes == 4) {           \
    FOR_EACH_PACKED_AS(u32, end, statement) \
  } else {                                  \
    FOR_EACH_PACKED_AS(u16, end, statement) \
  }

FUNCTION void run(const pack_rows_arguments* a, pack_rows_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const column_batch* batch = &a->batch;
  sort_round round = {(i32)count_rows(batch->rows, buffers.lengths), 1, 0, a->bits};
  if (buffers.string) round = buffers.string->rounds[a->round % 2];
  const u32 count = (u32)round.rows, end = a->pads ? (u32)batch->rows.extent : count;
  const u32 tile = block_threads() * ROW_BATCH;

  for (u32 start = block_index() * tile; start < end; start += grid_blocks() * tile) {
    // Find the rows, and what their keys hold so far.
    u32 rows[ROW_BATCH];
    u64 packed[ROW_BATCH];
    const u32 existing = find_batch(buffers.tied ? 0 : buffers.list, start, count, rows);
    UNROLL for (int j = 0; j < ROW_BATCH; ++j) packed[j] = existing >> j & 1 ? 0 : ~(u64)0;
    if (buffers.tied) {
      take_ties(buffers, round, start, existing, rows, packed);
    } else if (batch->first != 0) {
      FOR_EACH_PACKED(count, packed[j] = *at);
    }

    // Add these columns, and store.
    ROLLED for (u32 c = 0; c < batch->count; ++c) {
      const table_column* column = &batch->columns[c];
      column_field field = column->field;
      if (buffers.string) field = buffers.string->fields[batch->first + c];
      add_column(column, field, round, OF_COLUMN(buffers, keys, c), OF_COLUMN(buffers, valid, c), rows,
                 existing, packed);
    }
    FOR_EACH_PACKED(end, *at = packed[j]);
  }
}
