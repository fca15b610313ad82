#pragma once

// PyTorch, in one child process that runs torch_peer.py. It touches the GPU only while `time` waits for it.

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "benchmarks/data.hpp"
#include "benchmarks/layout.hpp"

namespace lanesort::bench {

struct torch_input {
  dims shape;
  dtype type;
  recipe steps;
  std::optional<layout> place = {};  // nothing if dense
};

struct torch_request {
  int device;
  int runs;
  double patience;  // in seconds
  std::vector<torch_input> inputs;
  std::string setup;
  std::string code;
};

class torch_peer {
 public:
  torch_peer() = default;
  torch_peer(const torch_peer&) = delete;
  torch_peer& operator=(const torch_peer&) = delete;
  ~torch_peer();

  // Returns at once, so that the import overlaps the first cases.
  void start(const std::string& python, const std::string& kernel_library);

  // Microseconds; nothing if PyTorch is missing or refuses, which it says on the standard error.
  std::optional<double> time(const torch_request& request) const;

 private:
  pid_t child_ = 0;
  int socket_ = -1;
};

}  // namespace lanesort::bench
