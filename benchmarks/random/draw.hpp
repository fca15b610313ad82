#pragma once

// The cases of the random mode.

#include <array>

#include "benchmarks/cases.hpp"

namespace lanesort::bench {

// A family of calls, with the speed-ups over PyTorch that it should reach on an H100.
struct call_family {
  const char* name;
  double target_mean;
  double target_worst;
};

inline constexpr std::array<call_family, 5> call_families{
    {{"sort", 7, 1.1}, {"top_k", 8, 1.2}, {"add", 1.3, 0.9}, {"sum", 1.4, 0.9}, {"group_norm", 3.2, 1.2}}};

struct random_choices {
  std::uint32_t seed;
  std::int64_t least_elements;
  std::int64_t most_elements;              // at least twice the least
  std::vector<std::string> distributions;  // of the sorts and top-k
};

// A case depends on nothing but these arguments and, if it lies below a step, on the plans that `q` makes.
named_case draw_case(const queue& q, const random_choices& choices, const std::string& family_name,
                     std::uint32_t number);

}  // namespace lanesort::bench
