#pragma once

// `order_by` joins the columns of a row, one after the other, into a *string* of bits whose order is that of
// the rows. A column's field in it is a bit for null, if it can have nulls, and then its word.
//
// If the string fits 64 bits, it is packed and sorted once. Otherwise each field keeps only the bits that its
// column's range needs, and the rows are sorted in rounds. The first round sorts by the first 64 bits. A
// later one takes only the rows that still tie, and sorts them by the number of their run and the next bits.
//
// Keys alone sort faster than keys with indices. So a long table whose string fits 64 bits is first tried as
// *numbered keys*: a row's key has its columns as the places of a number in mixed radix, and the row's own
// number in the bits below them. That fits 64 bits if the product of the columns' ranges is small enough.

#include "kernels/table/runs.h"

BEGIN_COMMON

enum {
  MAX_COLUMNS = 32,
  LAUNCH_COLUMNS = 3,  // those that one launch has buffers for
  ROW_BATCH = 8        // the rows whose keys a thread loads at once
};

typedef struct {
  u64 low;        // subtracted from each word: the column's least, or 0 if it is not measured
  u32 first_bit;  // of the word in the string, which starts with its most significant bit
  u32 bits;       // of the word
} column_field;

typedef struct {
  key_order order;
  column_field field;  // if the string fits 64 bits
  i64 stride;
  i64 valid_stride;
  u32 key_bytes;
  u16 has_nulls;
  u16 nulls_first;
} table_column;

// What every kernel that reads columns is told first.
typedef struct {
  table_column columns[LAUNCH_COLUMNS];
  row_count rows;
  u32 first;  // the number of the first of these columns in the table
  u32 count;
} column_batch;

typedef struct {
  u64 low;
  u64 high;
} column_range;

typedef struct {
  column_batch batch;
  u32 parts;  // the blocks of each column
  u32 unused;
} measure_columns_arguments;

// What the kernels that join the measured ranges are told first.
typedef struct {
  row_count rows;
  u32 columns;
  u32 parts;
  u32 with_nulls;  // a bit for each column
  u32 unused;
} measured_table;

typedef struct {
  measured_table table;
  u32 row_bits;
  u32 follows_sample;  // whether an earlier launch has judged a sample, whose refusal stands
} fit_scales_arguments;

typedef struct {
  u64 low;      // the column's least word
  u64 choices;  // the words of its range, and one more if it can have nulls
  u64 step;     // what the next choice adds to a key
} column_scale;

// The state of a sort by numbered keys. The sorts read its first two members as their lengths: one is the
// number of rows, and the other 0.
typedef struct {
  i32 fitting;
  i32 too_wide;
  column_scale columns[MAX_COLUMNS];
} row_scales;

typedef struct {
  flat_operand indices_out;
  u32 row_bits;
  u32 unused;
} take_rows_arguments;

typedef struct {
  i32 rows;  // that the round sorts; the sort reads this as its length
  u32 runs;  // of tied rows among those
  u32 first_bit;
  u32 end_bit;  // The round sorts by the string's bits [first_bit, end_bit).
} sort_round;

// The state of a sort in rounds. Round r is entry r % 2.
typedef struct {
  sort_round rounds[2];
  column_field fields[MAX_COLUMNS];
  u32 bits;  // of the string
  u32 unused;
} row_string;

// A row that ties with a neighbour after a round.
typedef struct {
  u32 row;
  u32 slot;  // of the output; the rows of a run will be permuted among their slots
  u32 run;
} tied_row;

typedef struct {
  column_batch batch;
  u32 round;
  u32 bits;       // of a string that fits 64
  u32 key_bytes;  // of the packed keys
  u32 pads;       // whether rows beyond the table's length get the greatest key
} pack_rows_arguments;

typedef struct {
  tile_chain chain;
  flat_operand sorted_rows;
  u32 round;  // that has just been sorted
  u32 tiles_ahead;
} list_ties_arguments;

typedef struct {
  row_count rows;
  flat_operand indices_out;
} place_rows_arguments;

// For a limit of k, the rows are cut into groups of neighbours, and each group's *leader* is its row that
// sorts first. The first k rows of the result all lie in the groups of the first k leaders.
typedef struct {
  column_batch batch;
  u32 group_bits;  // a group has 2^group_bits rows: from 1 to 32 for each thread of a warp
  u32 is_last;     // whether these columns end the table
} lead_groups_arguments;

typedef struct {
  row_count rows;
  u32 group_bits;
  u32 groups;
} expand_groups_arguments;

END_COMMON
