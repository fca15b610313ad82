// Lists all rows of the groups whose leaders were chosen, and counts them; see order_by.h. A thread takes a
// row.

#include "kernels/table/order_by/order_by.h"
#include "kernels/table/rows.cl"

typedef struct {
  __global const void* lengths;
  __global const u32* chosen;  // a row of each group, ascending, and then all ones where groups were too few
  __global u32* list;
  __global i32* listed;
} expand_groups_buffers;

FUNCTION u32 row_of_entry(const expand_groups_arguments* a, __global const u32* chosen, u32 entry) {
  const u32 group = entry >> a->group_bits, within = (1u << a->group_bits) - 1;
  return group < a->groups ? (chosen[group] & ~within) | (entry & within) : ~0u;
}

// The list ascends, so the rows within the table's length come first, and the thread that has the last of
// them writes their number.
FUNCTION void run(const expand_groups_arguments* a, expand_groups_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const u64 count = count_rows(a->rows, buffers.lengths);
  const u32 entry = block_index() * block_threads() + thread_index();
  const u32 row = row_of_entry(a, buffers.chosen, entry);
  if (entry >> a->group_bits < a->groups) buffers.list[entry] = row;
  if (row < count ? row_of_entry(a, buffers.chosen, entry + 1) >= count : entry == 0)
    *buffers.listed = row < count ? (i32)entry + 1 : 0;
}
