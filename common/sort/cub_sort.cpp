#include "common/sort/cub_sort.hpp"

#include <limits>

namespace lanesort::detail {
namespace {

constexpr kernel<cub_sort_arguments, cub_sort_buffers> cub_sort_call(
    {{.stem = "cub_sort",
      .parameters = {"KEY_BYTES", "VALUE_BYTES", "SIGNED", "DESCENDING"},
#if LANESORT_WITH_CUDA
      .list_cuda_instances = list_cub_sort,
#endif
      .is_library_call = true}});

// A descending order inverts every bit, and a signed key's inverts the highest bit once more.
bool descends(const sort_task& task) { return (task.operands.order.flip & 1) != 0; }
bool is_signed(const sort_task& task) {
  return (task.operands.order.flip >> (8 * task.key_bytes - 1) != 0) != descends(task);
}

}  // namespace

bool suits_cub_sort(const device_profile& device, const sort_task& task) {
  const sort_operands& operands = task.operands;
  const bool has_integer_keys =
      operands.order.kind == ORDER_INTEGERS && operands.order.limit != 1;  // not bools
  const bool writes_indices = operands.payload_bytes != operands.value_bytes;
  const u64 bytes = task.length * (task.key_bytes + operands.value_bytes);
  return device.has_cub && task.lanes == 1 && is_packed(task) && !task.in_place && has_integer_keys &&
         !writes_indices && task.memory[KEYS_OUT] && task.first_bit < task.end_bit &&
         has_cub_sort(task.key_bytes, operands.value_bytes, is_signed(task)) &&
         bytes >= cub_sort_tunings[device.row].least_bytes && task.length <= std::numeric_limits<i32>::max();
}

void plan_cub_sort(plan& out, const sort_task& task) {
  const parameter_values values{task.key_parameter(), static_cast<int>(task.operands.value_bytes),
                                is_signed(task), descends(task)};
  cub_sort_arguments arguments{static_cast<u32>(task.length), static_cast<int>(task.first_bit),
                               static_cast<int>(task.end_bit), 0};
  arguments.scratch_bytes = out.library_scratch({&cub_sort_call, values}, &arguments);
  out.add(cub_sort_call, values, {1, WARP}, arguments, {task.memory, out.scratch(arguments.scratch_bytes)});
}

}  // namespace lanesort::detail
