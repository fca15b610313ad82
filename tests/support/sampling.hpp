#pragma once

// Runs sampling on lanes that each have their own options, and checks it against the reference.

#include "tests/support/data.hpp"
#include "tests/support/operations.hpp"
#include "tests/support/sampling_reference.hpp"

namespace lanesort::test {

inline constexpr std::array logit_types{dtype::float32, dtype::bfloat16, dtype::float16};
inline constexpr std::array filter_orders{filter_order::standard, filter_order::min_p_first,
                                          filter_order::joint, filter_order::temperature_last};

struct sampling_batch {
  host_array logits;  // [lanes, length]
  std::vector<request> requests;
  filter_order order = filter_order::standard;
  bool raw_logprobs = false;
};

struct sampling_result {
  host_array tokens, logprobs, probabilities;
};

// A lane of these logits for each request.
sampling_batch batch_of(dtype type, const std::vector<double>& logits, const std::vector<request>& requests);

// Any mix of filters, now and then with an extreme or a bad value.
request random_request(random_source& random, i64 length);

// The requests as views.
sample_options options_of(const queue& q, const sampling_batch& batch);
per_lane<float> uniforms_of(const queue& q, const sampling_batch& batch);

// Calls `sample` and `sample_probabilities` with views for the options, or with the first request's numbers.
sampling_result run_sampling(const queue& q, const sampling_batch& batch, bool with_numbers = false);

// Runs it with views, and checks every lane.
sampling_result check_sampling(const queue& q, const sampling_batch& batch);

void check_same_results(const sampling_result& got, const sampling_result& wanted);

std::array<std::uint32_t, 4> philox(std::array<std::uint32_t, 4> counter, std::array<std::uint32_t, 2> key);
float reference_uniform(u64 seed, u64 step);

// For the list of operations.hpp, and the checks of those.
void add_sampling(std::vector<operation>& all);
void check_drawn_tokens(const std::vector<host_array>& before, const std::vector<host_array>& after);
void check_nucleus(const std::vector<host_array>& before, const std::vector<host_array>& after);
void check_uniforms(const std::vector<host_array>& before, const std::vector<host_array>& after);

}  // namespace lanesort::test
