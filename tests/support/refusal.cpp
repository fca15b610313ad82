#include "tests/support/refusal.hpp"

#include <doctest/doctest.h>

#include <string>

namespace lanesort::test {

void check_refusal(errc code, std::initializer_list<const char*> parts, const std::function<void()>& call) {
  std::string expected;
  for (const char* part : parts) expected += std::string(" \"") + part + '"';
  INFO("expected a refusal with", expected);
  try {
    call();
    FAIL_CHECK("the call was accepted");
  } catch (const error& refusal) {
    const std::string message = refusal.what();
    INFO("got \"", message, "\"");
    CHECK(refusal.code() == code);
    CHECK(message.starts_with(*parts.begin()));
    for (const char* part : parts) CHECK(message.find(part) != std::string::npos);
  }
}

void check_refusal(std::initializer_list<const char*> parts, const std::function<void()>& call) {
  check_refusal(errc::invalid_argument, parts, call);
}

}  // namespace lanesort::test
