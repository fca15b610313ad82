#pragma once

// A script of this folder in a child process, which answers each request with a line.

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

namespace lanesort::bench {

class python_child {
 public:
  python_child() = default;
  python_child(const python_child&) = delete;
  python_child& operator=(const python_child&) = delete;
  ~python_child();

  // Returns at once, so that the script's imports overlap the first cases.
  void start(const std::string& python, const std::string& script, const std::string& argument = "");

  // Microseconds; nothing if the child is missing or refuses, which it says on the standard error.
  std::optional<double> ask(std::string_view request) const;

 private:
  pid_t child_ = 0;
  int socket_ = -1;
};

}  // namespace lanesort::bench
