#pragma once

#include <string>

#include "common/runtime/kernel.hpp"

namespace lanesort::detail {

// The dialect, a kernel's text and the entry point as one program. A user's expression takes the place of the
// line `#include <expression>`.
std::string program_source(const kernel_variant& variant);

// The same text with each member of each struct declared volatile. It expects the layout of clang-format: a
// `typedef struct` starts a line, and each declaration in it has a line of its own.
std::string with_volatile_members(const std::string& source);

}  // namespace lanesort::detail
