// The public sampling calls: each checks its operands and hands them to plan_sampling.

#include <cmath>

#include "common/elementwise/per_lane.hpp"
#include "common/failure.hpp"
#include "common/layout/output_shapes.hpp"
#include "common/runtime/execute.hpp"
#include "common/sample/sample.hpp"

namespace lanesort {
namespace detail {
namespace {

void check_logits(const any_view& logits, int axis) {
  require(is_float(logits.dtype()) && logits.dtype() != dtype::float64, "logits has type ", logits.dtype(),
          ", but must be float16, bfloat16 or float32");
  if (logits.shape()[axis] > i64{1} << max_tokens_log2) {
    fail(errc::unsupported, "logits has ", logits.shape()[axis], " tokens on axis ", axis,
         ", which is above the limit of 2^", max_tokens_log2);
  }
}

void check_options(const sampling_operands& given, const sample_options& options, int axis) {
  const auto check = [&](const char* name, const auto& operand) {
    check_per_lane(name, operand, given.logits->shape(), axis_set().set(static_cast<std::size_t>(axis)));
  };
  check("temperature", options.temperature);
  check("top_k", options.top_k);
  check("top_p", options.top_p);
  check("min_p", options.min_p);
  require(!std::isnan(options.temperature.number()), "temperature is NaN, but must be a number; 0 is greedy");
  require(options.top_p.number() >= 0, "top_p is ", options.top_p.number(),
          ", but must be 0 or more; 1 keeps all");
  require(options.min_p.number() >= 0, "min_p is ", options.min_p.number(),
          ", but must be 0 or more; 0 keeps all");
  require(options.order <= filter_order::temperature_last, "order is ", static_cast<int>(options.order),
          ", which is no filter_order");
  if (given.uniforms == nullptr) return;
  check("uniforms", *given.uniforms);
  require(!std::isnan(given.uniforms->number()), "uniforms is NaN, but must be a number from 0 to 1");
}

void check_outputs(const input& logits, const input& out, const input& logprobs_out, bool draws, int axis) {
  if (!draws) {
    check_same_shape(logits, out);
    require(out.view->dtype() == dtype::float32 || out.view->dtype() == logits.view->dtype(), "out has type ",
            out.view->dtype(), ", but must be float32 or the type of logits, ", logits.view->dtype());
    return;
  }
  check_indices(out, logits.view->shape()[axis]);
  const dims lanes = reduced_shape(logits.view->shape(), axis);
  require(out.view->shape() == lanes, "tokens_out has shape ", out.view->shape(), ", but must have ", lanes,
          ", the shape of logits with extent 1 on axis ", axis);
  if (logprobs_out.view == nullptr) return;
  check_same_shape(out, logprobs_out);
  require(logprobs_out.view->dtype() == dtype::float32, "logprobs_out has type ", logprobs_out.view->dtype(),
          ", but must be float32");
}

void run(const char* call, const queue& q, const sampling_operands& given, const sample_options& options) {
  named(call, [&] {
    const int axis = checked_single_axis(options.axis, given.logits->rank());
    const bool draws = given.uniforms != nullptr;
    const input logits{"logits", given.logits}, out{draws ? "tokens_out" : "out", given.out};
    check_logits(*given.logits, axis);
    check_options(given, options, axis);
    check_outputs(logits, out, {"logprobs_out", given.logprobs_out}, draws, axis);
    const checked_call checked(
        q,
        {logits,
         {"uniforms", draws ? given.uniforms->entries() : nullptr},
         {"temperature", options.temperature.entries()},
         {"top_k", options.top_k.entries()},
         {"top_p", options.top_p.entries()},
         {"min_p", options.min_p.entries()}},
        {{out.name, given.out, {draws ? nullptr : given.logits}}, {"logprobs_out", given.logprobs_out}});
    if (!given.out->empty())
      execute(checked, [&](plan& launches) { plan_sampling(launches, given, options); });
  });
}

}  // namespace
}  // namespace detail

void sample(const queue& q, const any_view& logits, const per_lane<float>& uniforms,
            const any_view& tokens_out, const sample_options& options) {
  detail::run("sample", q, {&logits, &uniforms, &tokens_out, nullptr}, options);
}

void sample(const queue& q, const any_view& logits, const per_lane<float>& uniforms,
            const any_view& tokens_out, const any_view& logprobs_out, const sample_options& options) {
  detail::run("sample", q, {&logits, &uniforms, &tokens_out, &logprobs_out}, options);
}

void sample_probabilities(const queue& q, const any_view& logits, const any_view& out,
                          const sample_options& options) {
  detail::run("sample_probabilities", q, {&logits, nullptr, &out, nullptr}, options);
}

}  // namespace lanesort
