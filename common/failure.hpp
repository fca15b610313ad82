#pragma once

// Composing and throwing errors.

#include <lanesort/dims.hpp>
#include <lanesort/dtype.hpp>
#include <lanesort/error.hpp>

#include <locale>
#include <sstream>
#include <string>

namespace lanesort::detail {

inline std::ostream& operator<<(std::ostream& out, const dims& values) { return out << to_string(values); }
inline std::ostream& operator<<(std::ostream& out, dtype type) { return out << name_of(type); }

// The parts as one text, whatever the application's locale is.
template <class... Parts>
std::string describe(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

template <class... Parts>
[[noreturn]] void fail(errc code, const Parts&... parts) {
  throw error(code, describe(parts...));
}

// The message is only composed on failure.
template <class... Parts>
void require(bool condition, const Parts&... parts) {
  if (!condition) fail(errc::invalid_argument, parts...);
}

// Runs the body of a public call, and starts the message of any error with the call's name.
template <class Body>
auto named(const char* call, const Body& body) {
  try {
    return body();
  } catch (const error& failure) {
    fail(failure.code(), call, ": ", failure.what());
  }
}

}  // namespace lanesort::detail
