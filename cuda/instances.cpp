#include "cuda/instances.hpp"

#include <string_view>

#include "common/failure.hpp"
#include "cuda_kernel_stems.hpp"  // generated: LANESORT_CUDA_KERNELS(X) names each cuda/*.cu

namespace lanesort::detail {

#define LANESORT_DECLARE(stem) void list_##stem(instance_list& list);
LANESORT_CUDA_KERNELS(LANESORT_DECLARE)

const void* find_instance(const kernel_variant& variant) {
  instance_list list;
#define LANESORT_LIST(name) \
  if (std::string_view(variant.source->stem) == #name) list_##name(list);
  LANESORT_CUDA_KERNELS(LANESORT_LIST)

  for (const instance& candidate : list) {
    if (candidate.values == variant.values) return candidate.function;
  }
  fail(errc::unsupported, "the CUDA backend has no kernel ", variant);
}

}  // namespace lanesort::detail
