// The instances of sampling.

#include "common/sample/kernels.hpp"
#include "generated/draw_token_kernel.cuh"
#include "generated/philox_kernel.cuh"
#include "generated/sieve_logits_kernel.cuh"
#include "generated/survey_logits_kernel.cuh"
#include "generated/write_probabilities_kernel.cuh"

namespace lanesort::detail {

static_assert(sizeof(draw_token_body<4, 0>::draw_notes) <= SAMPLING_NOTES_BYTES);

LANESORT_INSTANCES(survey_logits) { LANESORT_BUILD_SINGLE_TEMPLATE(survey_logits, logit_widths); }

LANESORT_INSTANCES(sieve_logits) { LANESORT_BUILD_SINGLE_TEMPLATE(sieve_logits, logit_widths); }

LANESORT_INSTANCES(draw_token) {
  LANESORT_BUILD_SINGLE_TEMPLATE(draw_token, logit_widths, 0);
  LANESORT_BUILD_SINGLE_TEMPLATE(draw_token, logit_widths, 1);
}

LANESORT_INSTANCES(write_probabilities) { LANESORT_BUILD_SINGLE_TEMPLATE(write_probabilities, logit_widths); }

LANESORT_INSTANCES(philox) { LANESORT_BUILD_TEMPLATE(philox); }

}  // namespace lanesort::detail
