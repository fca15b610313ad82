// The instances of sampling.

#include "common/sample/kernels.hpp"
#include "generated/draw_token_kernel.cuh"
#include "generated/philox_kernel.cuh"
#include "generated/sieve_logits_kernel.cuh"
#include "generated/survey_logits_kernel.cuh"
#include "generated/write_probabilities_kernel.cuh"

namespace lanesort::detail {

static_assert(sizeof(draw_token_body<4, 0, 0>::draw_notes) <= SAMPLING_NOTES_BYTES);

// Adds an instance for each type of logits, as the parameters BYTES and BFLOAT.
template <const auto& kernel, template <int...> class Body, int... others>
void add_logit_instances(instance_list& list) {
  add_instance<kernel, Body, 4, 0, others...>(list);
  for_each_value(both_ways{}, [&]<int bfloat>() { add_instance<kernel, Body, 2, bfloat, others...>(list); });
}

LANESORT_INSTANCES(survey_logits) { add_logit_instances<survey_logits_kernel, survey_logits_body>(list); }

LANESORT_INSTANCES(sieve_logits) { add_logit_instances<sieve_logits_kernel, sieve_logits_body>(list); }

LANESORT_INSTANCES(draw_token) {
  add_logit_instances<draw_token_kernel, draw_token_body, 0>(list);
  add_logit_instances<draw_token_kernel, draw_token_body, 1>(list);
}

LANESORT_INSTANCES(write_probabilities) {
  add_logit_instances<write_probabilities_kernel, write_probabilities_body, 4>(list);
  LANESORT_BUILD_TEMPLATE(write_probabilities, 2, 0, 2);
  LANESORT_BUILD_TEMPLATE(write_probabilities, 2, 1, 2);
}

LANESORT_INSTANCES(philox) { LANESORT_BUILD_TEMPLATE(philox); }

}  // namespace lanesort::detail
