#pragma once

#include <vector>

#include "common/kernel.hpp"

namespace lanesort::detail {

// A kernel as compiled for one set of parameters.
struct instance {
  parameter_values values;
  const void* function;
};

using instance_list = std::vector<instance>;

// The __global__ function of a variant. Throws if the library was built without it.
const void* find_instance(const kernel_variant& variant);

}  // namespace lanesort::detail
