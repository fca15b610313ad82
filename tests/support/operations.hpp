#pragma once

// One call of each operation on each of its paths, for the tests of what all operations promise alike.

#include <optional>
#include <string>

#include "tests/support/data.hpp"
#include "tests/support/recorder.hpp"
#include "tests/support/targets.hpp"

namespace lanesort::test {

struct operand {
  dtype type;
  dims shape;
  std::function<host_array(u64 seed)> contents = {};  // uniform data if empty
};

struct operation {
  std::string name;
  std::function<std::vector<operand>(i64 length)> operands;
  std::function<void(const queue&, const std::vector<any_view>&)> call;
};

// Each gives the same bits in every run. A new operation joins this list.
const std::vector<operation>& all_operations();

// An operation with device memory for its operands.
class sample_call {
 public:
  sample_call(const queue& q, const operation& chosen, i64 length);

  void operator()(const queue& q) const { operation_->call(q, views_); }

  const std::vector<any_view>& views() const { return views_; }

  // Overwrites the inputs and the outputs.
  void fill(u64 seed) const;

  std::vector<host_array> read() const;

  // What the operands hold after `fill(seed)` and a plain call, which each operation's own tests check.
  std::vector<host_array> result(u64 seed) const;

  void check_holds(const std::vector<host_array>& wanted) const;

 private:
  queue queue_;
  const operation* operation_;
  std::vector<operand> operands_;
  std::vector<device_array> arrays_;
  std::vector<any_view> views_;
};

recording plan_of(const detail::device_profile& profile, const operation& chosen, i64 length);

// Each length that brings a new kernel variant.
std::vector<i64> lengths_of_paths(const detail::device_profile& profile, const operation& chosen);

// Visits each operation at those lengths, on the miniature row and on a GPU's own, and wherever the serial
// kernels change its plan.
void on_each_path(const std::function<void(const target&, const sample_call&)>& body,
                  std::optional<backend> only = {});

}  // namespace lanesort::test
