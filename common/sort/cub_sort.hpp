#pragma once

// CUB's radix sort as a step of a plan, on CUDA. It takes one dense lane of integer keys, out of place. Its
// order of floats differs from lanesort's in the NaNs.

#include "common/sort/task.hpp"

namespace lanesort::detail {

struct cub_sort_arguments {
  u32 length;
  int first_bit;
  int end_bit;
  i64 scratch_bytes;
};

// The operands come first, in the places KEYS, VALUES, KEYS_OUT and PAYLOAD_OUT.
struct cub_sort_buffers {
  std::array<region, MAX_OPERANDS> operands;
  region scratch;
};

// Which types have an instance. Narrow keys without values go to the counting sort.
constexpr bool has_cub_sort(u32 key_bytes, u32 value_bytes, bool is_signed) {
  return (value_bytes == 4 || value_bytes == 8 || (value_bytes == 0 && key_bytes >= 4)) &&
         (key_bytes >= 4 || !is_signed);
}

// Defined in cuda/cub_sort.cu.
void list_cub_sort(instance_list& list);

// Whether CUB can do the task, and is faster than `plan_radix_sort` at it.
bool suits_cub_sort(const device_profile& device, const sort_task& task);

void plan_cub_sort(plan& out, const sort_task& task);

}  // namespace lanesort::detail
