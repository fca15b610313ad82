#include "operations.hpp"

#include <ggml-impl.h>

#include <stdexcept>

#include "buffer.hpp"

namespace ggml_lanesort {
namespace {

// ggml rounds the channels of a group up, so the last group may be smaller than the others.
void group_norm(const ls::queue& q, const ls::any_view& x, const ls::any_view& out, std::int64_t groups,
                double epsilon) {
  const std::int64_t channels = x.shape()[1];
  const std::int64_t size = (channels + groups - 1) / groups;
  const std::int64_t whole = channels - channels % size;
  ls::group_norm(q, x.slice(1, 0, whole), out.slice(1, 0, whole),
                 {.groups = whole / size, .epsilon = epsilon});
  if (whole == channels) return;
  ls::group_norm(q, x.slice(1, whole, channels), out.slice(1, whole, channels),
                 {.groups = 1, .epsilon = epsilon});
}

// Whether the first `count` inputs hold floats of one type, and the result has that type or holds indices.
bool has_types(const ggml_tensor& node, int count, bool gives_indices = false) {
  const std::optional<ls::dtype> type = element_type(*node.src[0]);
  return type && ls::is_float(*type) && element_type(*node.src[count - 1]) == type &&
         element_type(node) == (gives_indices ? ls::dtype::int32 : *type);
}

}  // namespace

bool is_supported(const ggml_tensor& node) {
  switch (node.op) {
    case GGML_OP_ARGSORT:
    case GGML_OP_TOP_K: return has_types(node, 1, true);
    case GGML_OP_ADD:
    case GGML_OP_SUB:
    case GGML_OP_MUL:
    case GGML_OP_DIV: return has_types(node, 2);
    case GGML_OP_UNARY: return ggml_get_unary_op(&node) == GGML_UNARY_OP_SIGMOID && has_types(node, 1);
    case GGML_OP_SUM_ROWS:
    case GGML_OP_CUMSUM: return has_types(node, 1);
    case GGML_OP_GROUP_NORM: return has_types(node, 1) && ggml_get_op_params_i32(&node, 0) > 0;
    default: return ggml_op_is_empty(node.op);
  }
}

void compute(const ggml_tensor& node) {
  if (ggml_op_is_empty(node.op) || ggml_is_empty(&node)) return;
  if (!is_supported(node)) throw std::invalid_argument("the operation or its types are not supported");
  const ls::queue& q = the_queue();
  const ls::any_view x = view_of(*node.src[0]), out = view_of(node);
  const std::int32_t parameter = ggml_get_op_params_i32(&node, 0);
  switch (node.op) {
    case GGML_OP_ARGSORT: return ls::argsort(q, x, out, {.descending = parameter == GGML_SORT_ORDER_DESC});
    case GGML_OP_TOP_K: return ls::arg_top_k(q, x, out, {.sorted = false});
    case GGML_OP_ADD: return ls::add(q, x, view_of(*node.src[1]), out, {.tile = true});
    case GGML_OP_SUB: return ls::subtract(q, x, view_of(*node.src[1]), out, {.tile = true});
    case GGML_OP_MUL: return ls::multiply(q, x, view_of(*node.src[1]), out, {.tile = true});
    case GGML_OP_DIV: return ls::divide(q, x, view_of(*node.src[1]), out, {.tile = true});
    case GGML_OP_UNARY: return ls::sigmoid(q, x, out);
    case GGML_OP_SUM_ROWS: return ls::sum(q, x, out);
    case GGML_OP_CUMSUM: return ls::cumsum(q, x, out);
    case GGML_OP_GROUP_NORM: return group_norm(q, x, out, parameter, ggml_get_op_params_f32(&node, 1));
    default: throw std::logic_error("a supported operation has no call");
  }
}

}  // namespace ggml_lanesort
