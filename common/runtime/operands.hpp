#pragma once

// The checks that every operation makes of its operands.

#include <lanesort/queue.hpp>

#include <array>
#include <initializer_list>
#include <mutex>
#include <span>

#include "common/runtime/owned_memory.hpp"

namespace lanesort::detail {

// An operand with the name that messages give it. A null view stands for an operand that this call lacks.
struct input {
  const char* name;
  const any_view* view;
};

struct output {
  const char* name;
  const any_view* view;
  std::initializer_list<const any_view*> in_place = {};  // the inputs that may be this very view
};

// Throws unless the queue can use the view's memory.
void check_reachable(const queue& q, const input& operand);

// A broadcast can name far more elements than memory holds, and a call on those would never end.
inline constexpr int max_operand_size_log2 = 40;

// A call whose operands' memory has passed the checks. It holds the queue's lock, and the views must outlive
// it.
class checked_call {
 public:
  // Throws on an operand that is too large or that the queue cannot use, on a read-only output, and on an
  // output that may overlap itself, another operand or the caller's scratch.
  checked_call(const queue& q, std::initializer_list<input> inputs, std::initializer_list<output> outputs)
      : checked_call(q, std::span(inputs), outputs) {}
  checked_call(const queue& q, std::span<const input> inputs, std::initializer_list<output> outputs);

  const queue& on() const { return queue_; }

  // Those of its operands that lanesort owns.
  std::span<const memory_use> uses() const { return {uses_.data(), count_}; }

 private:
  void add(const input& operand, bool writes);

  const queue& queue_;
  std::unique_lock<std::recursive_mutex> lock_;
  std::array<memory_use, 66> uses_{};  // `order_by` has the most operands
  std::size_t count_ = 0;
};

void check_is_key(const input& keys);
void check_same_type(const input& a, const input& b);
void check_same_shape(const input& a, const input& b);

// Throws unless the view is of int32 or int64, and that type can number a lane of this length.
void check_indices(const input& indices, std::int64_t lane_length);

}  // namespace lanesort::detail
