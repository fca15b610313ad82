#pragma once

#include <span>
#include <string>
#include <string_view>

namespace lanesort::detail {

struct embedded_file {
  std::string_view name;
  std::string_view text;
};

// Every file of kernels/ and the .cl files of opencl/, by file name. The build generates its definition.
std::span<const embedded_file> embedded_files();

// The dialect, kernels/<stem>.cl and the entry point as one text, with each include written out once. A
// user's expression takes the place of the line `#include <expression>`.
std::string program_source(std::string_view stem, std::string_view expression);

// The same text with each member of each struct declared volatile. It expects the layout of clang-format: a
// `typedef struct` starts a line, and each declaration in it has a line of its own.
std::string with_volatile_members(const std::string& source);

}  // namespace lanesort::detail
