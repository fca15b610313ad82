// Sampling and its options.

#include <lanesort/detail/output_shapes.hpp>

#include "define.hpp"

namespace lanesort::python {

void define_sampling(nb::module_& module) {
  using options = const sample_options&;
  using real = const per_lane_argument<float>&;
  nb::class_<sample_options>(module, "SampleOptions")
      .def(
          "__init__",
          [](sample_options* self, int axis, real temperature, const per_lane_argument<std::int64_t>& top_k,
             real top_p, real min_p, std::string_view order, bool raw_logprobs) {
            new (self)
                sample_options{axis,
                               per_lane_of(temperature),
                               per_lane_of(top_k),
                               per_lane_of(top_p),
                               per_lane_of(min_p),
                               chosen<filter_order>("order", order,
                                                    {"standard", "min_p_first", "joint", "temperature_last"}),
                               raw_logprobs};
          },
          nb::keep_alive<1, 3>(), nb::keep_alive<1, 4>(), nb::keep_alive<1, 5>(), nb::keep_alive<1, 6>());

  // The outputs lack the axis.
  static constexpr auto with_axis = [](operand out, operand logits, options how) {
    return out.reshape(detail::reduced_shape(logits.shape(), how.axis, true));
  };
  define<operand, operand, real, options>(
      module, "sample", [](const queue& q, operand logits, operand tokens, real uniforms, options how) {
        sample(q, logits, per_lane_of(uniforms), with_axis(tokens, logits, how), how);
      });
  define<operand, operand, operand, real, options>(
      module, "sample",
      [](const queue& q, operand logits, operand tokens, operand logprobs, real uniforms, options how) {
        sample(q, logits, per_lane_of(uniforms), with_axis(tokens, logits, how),
               with_axis(logprobs, logits, how), how);
      });
  define<operand, operand, options>(module, "sample_probabilities", sample_probabilities);

  define<operand, operand, operand>(module, "uniform", uniform);
  define<operand, operand, std::uint64_t>(
      module, "uniform",
      [](const queue& q, operand seeds, operand out, std::uint64_t step) { uniform(q, seeds, step, out); });
}

}  // namespace lanesort::python
