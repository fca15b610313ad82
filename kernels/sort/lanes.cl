// Finds a lane of a sort's operands.

#pragma parameters KEY_BYTES

#include "kernels/base/layout.cl"
#include "kernels/order/records.cl"
#include "kernels/sort/operands.h"

// A whole lane of the inputs (`operand` is KEYS) or of the outputs (KEYS_OUT).
FUNCTION records lane_records(const sort_operands* operands, const int operand, u64 lane,
                              __global key_bits* keys, __global u8* payload) {
  const offsets at = locate_lane(&operands->shape, lane);
  records found;
  found.payload_bytes = operand == KEYS ? operands->value_bytes : operands->payload_bytes;
  found.keys = keys ? keys + at.of[operand] : keys;
  found.payload = payload ? payload + at.of[operand + 1] * found.payload_bytes : payload;
  found.key_stride = operands->shape.axis[0].stride[operand];
  found.payload_stride = operands->shape.axis[0].stride[operand + 1];
  return found;
}
