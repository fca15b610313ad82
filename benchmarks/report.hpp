#pragma once

// Prints a line for each result as it comes, and keeps a JSON file of all so far.

#include <nlohmann/json_fwd.hpp>

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "benchmarks/trial.hpp"

namespace lanesort::bench {

class report {
 public:
  // `bandwidth`, in GB/s, sets the floor of GPUs. With an empty path no JSON is written.
  report(std::string json_path, double bandwidth);
  ~report();

  static void begin(const device& where);
  void add(const device& where, const named_case& ran, measurement result);

  // Writes the whole JSON file. `add` does so too, but at most once a second.
  void save();

 private:
  std::string json_path_;
  double bandwidth_;
  std::unique_ptr<nlohmann::ordered_json> records_;
  std::chrono::steady_clock::time_point saved_at_;
};

}  // namespace lanesort::bench
