#pragma once

// Plans the launches that kernels/sample/sampling.h describes.

#include <lanesort/sample.hpp>

#include "common/runtime/plan.hpp"

namespace lanesort::detail {

// Weights of up to 2^40 are summed in 64 bits.
inline constexpr int max_tokens_log2 = 23;

// Without uniforms, `out` gets probabilities.
struct sampling_operands {
  const any_view* logits;
  const per_lane<float>* uniforms;
  const any_view* out;
  const any_view* logprobs_out;
};

// For checked operands whose `out` is not empty.
void plan_sampling(plan& out, const sampling_operands& given, const sample_options& options);

}  // namespace lanesort::detail
