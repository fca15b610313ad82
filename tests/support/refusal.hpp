#pragma once

#include <lanesort/error.hpp>

#include <functional>
#include <initializer_list>

namespace lanesort::test {

// Checks that `call` throws this code, with a message that starts with the first part and holds the others.
void check_refusal(errc code, std::initializer_list<const char*> parts, const std::function<void()>& call);

// The same for `errc::invalid_argument`.
void check_refusal(std::initializer_list<const char*> parts, const std::function<void()>& call);

}  // namespace lanesort::test
