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

}  // namespace lanesort::detail
