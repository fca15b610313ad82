#pragma once

// The checks that every operation makes of its operands.

#include <lanesort/queue.hpp>

#include <initializer_list>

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

// Throws on memory that the queue cannot use, on a read-only output, and on an output that provably overlaps
// itself, another operand or the caller's scratch.
void check_operands(const queue& q, std::initializer_list<input> inputs,
                    std::initializer_list<output> outputs);

void check_is_key(const input& keys);
void check_same_type(const input& a, const input& b);
void check_same_shape(const input& a, const input& b);

// Throws unless the view is of int32 or int64, and that type can number a lane of this length.
void check_indices(const input& indices, std::int64_t lane_length);

}  // namespace lanesort::detail
