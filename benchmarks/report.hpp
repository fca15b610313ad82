#pragma once

// Prints a line for each result as it comes, and keeps a JSON file of all so far.

#include <string>
#include <vector>

#include "benchmarks/trial.hpp"

namespace lanesort::bench {

class report {
 public:
  // `bandwidth`, in GB/s, sets the floor of GPUs. With an empty path no JSON is written.
  report(std::string json_path, double bandwidth) : json_path_(std::move(json_path)), bandwidth_(bandwidth) {}

  static void begin(const device& where);
  void add(const device& where, const named_case& ran, measurement result);

 private:
  std::string json_path_;
  double bandwidth_;
  std::string records_;
};

}  // namespace lanesort::bench
