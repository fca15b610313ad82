#pragma once

#include <lanesort/per_lane.hpp>
#include <lanesort/queue.hpp>
#include <lanesort/view.hpp>

#include <cstdint>

namespace lanesort {

/// Inference engines apply the same filters in different ways.
enum class filter_order : std::uint8_t {
  standard,          ///< the temperature, top-k, top-p of the weight that is left, and min-p
  min_p_first,       ///< min-p comes before top-k
  joint,             ///< top-p takes its share of the whole lane's weight
  temperature_last,  ///< top-p and min-p see the weights at temperature 1
};

/// Tokens are ranked as `top_k` ranks them, without those at NaN or -inf. A token's weight is
/// exp((logit - the largest logit) / temperature). No filter removes the first token. A NaN in a view counts
/// as the option's default.
struct sample_options {
  axes axis = -1;                    ///< exactly one
  per_lane<float> temperature = 1;   ///< below 2^-126, so at 0 too, the first token is kept alone
  per_lane<std::int64_t> top_k = 0;  ///< keeps the first k; 0 or less keeps all
  per_lane<float> top_p = 1;         ///< keeps the shortest run that reaches this share of the weight
  per_lane<float> min_p = 0;         ///< keeps the tokens that weigh at least this
  filter_order order = filter_order::standard;
  bool raw_logprobs = false;  ///< log-probabilities are over the whole lane at temperature 1
};

// Logits are `half`, `bfloat16` or `float`, in lanes of up to 2^23. A lane's results depend on its logits,
// its options and its uniform number alone: not on the batch, the strides or the device.

/// Draws the first kept token, in index order, at which the running weight exceeds `uniforms` times the kept
/// weight. `tokens_out` is `int32_t` or `int64_t`, with extent 1 on the axis. A lane with no token gives -1.
LANESORT_API void sample(const queue& q, const any_view& logits, const per_lane<float>& uniforms,
                         const any_view& tokens_out, const sample_options& options = {});

/// Also writes the natural logarithm of each token's probability, as `float`.
LANESORT_API void sample(const queue& q, const any_view& logits, const per_lane<float>& uniforms,
                         const any_view& tokens_out, const any_view& logprobs_out,
                         const sample_options& options = {});

/// Writes the probability with which `sample` draws each token, as `float` or in the logits' type. `out` may
/// be `logits`.
LANESORT_API void sample_probabilities(const queue& q, const any_view& logits, const any_view& out,
                                       const sample_options& options = {});

/// Writes a `float` in [0, 1) for each seed and step, by Philox4x32-10. Seeds and steps are 32- or 64-bit
/// integers of either sign, and broadcast to the shape of `out`.
LANESORT_API void uniform(const queue& q, const any_view& seeds, const any_view& steps, const any_view& out);

/// The same with one step for all seeds.
LANESORT_API void uniform(const queue& q, const any_view& seeds, std::uint64_t step, const any_view& out);

}  // namespace lanesort
