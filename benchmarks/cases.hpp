#pragma once

// What there is to run. A file of cases/ adds its operations and cases by defining one `family`.

#include <lanesort/lanesort.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "benchmarks/layout.hpp"

namespace lanesort::bench {

class trial;

// What an operation is asked to do; the command line can give each member.
struct problem {
  std::string operation;
  dims shape;
  dtype type = dtype::float32;
  std::map<std::string, std::int64_t> settings = {};  // the operation's own, such as k
  int axis = -1;
  std::string distribution = "random";
  std::vector<layout> layouts = {};  // of the first inputs; the others are dense
};

// To be `ratio` times as fast as a peer. The peers "floor" and "budget" are always there.
struct target {
  std::string peer;
  double ratio;
};

struct goals {
  std::vector<target> cuda = {};
  double h100_microseconds = 0;   // what meeting them takes; above 150, OpenCL should reach 80% of that speed
  std::vector<target> hard = {};  // on CUDA, when a distribution other than the case's own is asked for
  std::vector<target> opencl_gpu = {};
  std::vector<target> cpu = {};
  double moved_bytes = 0;  // of a long sort's keys and payload, which bound its scratch on a GPU
};

struct named_case {
  std::string name;
  problem task;
  goals wanted = {};
};

struct catalogue {
  std::map<std::string, std::function<void(trial&)>> operations;
  std::vector<named_case> cases;
};

// All families, with the cases in the order of their groups: the names up to the first slash.
const catalogue& all_cases();

struct family {
  explicit family(void (*add)(catalogue&)) noexcept;

  void (*add)(catalogue&);
  const family* next;
};

// Such as "f32" and "64x151936" or "2^20". The parsers throw std::invalid_argument.
std::string short_name(dtype type);
std::string short_name(const dims& shape);
dtype parse_type(const std::string& text);
dims parse_shape(const std::string& text);
std::int64_t parse_count(const std::string& text);

std::int64_t element_count(const dims& shape);

// The command line that asks for this problem.
std::string flags_of(const problem& task);

}  // namespace lanesort::bench
