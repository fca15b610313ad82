#pragma once

#include <lanesort/detail/export.hpp>

#include <stdexcept>
#include <string>

namespace lanesort {

enum class errc { invalid_argument = 1, unsupported, out_of_memory, device_failure };

/// What every call throws. The message starts with the call's name and quotes the offending values.
class LANESORT_API error : public std::runtime_error {
 public:
  error(errc code, const std::string& message) : std::runtime_error(message), code_(code) {}

  errc code() const noexcept { return code_; }

 private:
  errc code_;
};

}  // namespace lanesort
