// The instances of `order_by`.

#include "common/table/kernels.hpp"
#include "generated/expand_groups_kernel.cuh"
#include "generated/fit_fields_kernel.cuh"
#include "generated/fit_scales_kernel.cuh"
#include "generated/lead_groups_kernel.cuh"
#include "generated/list_ties_kernel.cuh"
#include "generated/measure_columns_kernel.cuh"
#include "generated/number_rows_kernel.cuh"
#include "generated/pack_rows_kernel.cuh"
#include "generated/place_rows_kernel.cuh"
#include "generated/take_rows_kernel.cuh"

namespace lanesort::detail {

LANESORT_INSTANCES(measure_columns) { LANESORT_BUILD_TEMPLATE(measure_columns); }

LANESORT_INSTANCES(fit_fields) { LANESORT_BUILD_TEMPLATE(fit_fields); }

LANESORT_INSTANCES(pack_rows) { LANESORT_BUILD_TEMPLATE(pack_rows); }

LANESORT_INSTANCES(list_ties) { LANESORT_BUILD_TEMPLATE(list_ties, RUN_ITEMS); }

LANESORT_INSTANCES(place_rows) { LANESORT_BUILD_TEMPLATE(place_rows); }

LANESORT_INSTANCES(fit_scales) { LANESORT_BUILD_TEMPLATE(fit_scales); }

LANESORT_INSTANCES(number_rows) { LANESORT_BUILD_TEMPLATE(number_rows); }

LANESORT_INSTANCES(take_rows) { LANESORT_BUILD_TEMPLATE(take_rows); }

LANESORT_INSTANCES(lead_groups) { LANESORT_BUILD_TEMPLATE(lead_groups); }

LANESORT_INSTANCES(expand_groups) { LANESORT_BUILD_TEMPLATE(expand_groups); }

}  // namespace lanesort::detail
