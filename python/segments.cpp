// `segmented_reduce`, `segmented_top_k` and `compact`.

#include "define.hpp"

namespace lanesort::python {

void define_segments(nb::module_& module) {
  define<operand, operand, operand, std::string_view>(
      module, "segmented_reduce",
      [](const queue& q, operand x, operand offsets, operand out, std::string_view op) {
        segmented_reduce(q, x, offsets, out,
                         {chosen<reduce_op>("segmented_reduce: op", op, {"sum", "mean", "min", "max"})});
      });
  define<operand, operand, operand, operand, const top_k_options&>(module, "segmented_top_k",
                                                                   segmented_top_k);
  define<operand, operand, operand, operand>(module, "compact", compact);
  // The last argument is one element, which pads the output.
  define<operand, operand, operand, operand, operand>(
      module, "compact",
      [](const queue& q, operand x, operand keep, operand out, operand count, operand padding) {
        copy(q, padding.broadcast_to(out.shape()), out);
        compact(q, x, keep, out, count);
      });
}

}  // namespace lanesort::python
