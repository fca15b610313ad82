#pragma once

// From the command line's choices to a list of cases.

#include <optional>

#include "benchmarks/cases.hpp"

namespace lanesort::bench {

struct selection {
  std::optional<std::string> filter;  // a regular expression, for the named cases

  // Cases of the user's own: each operation with each type and each shape, given or swept.
  std::vector<std::string> operations = {"sort_with_indices"};
  std::vector<std::string> types = {"f32"};
  std::vector<std::string> shapes;
  std::vector<std::string> sweep;  // the least and the greatest lane length
  std::vector<std::string> lanes;
  std::vector<std::string> elements = {"2^25"};
  int axis = -1;
  std::vector<std::string> strides;  // one entry for each input

  // These change named cases too.
  std::vector<std::string> distributions;
  std::vector<std::string> settings;  // name=value
};

// With nothing chosen, a GPU gets every named case and a CPU those that have a target there.
std::vector<named_case> select_cases(const selection& chosen, bool for_gpu);

}  // namespace lanesort::bench
