#pragma once

// How an operation and its options are given to Python.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "gil.hpp"
#include "module.hpp"
#include "shared_queue.hpp"

namespace lanesort::python {

using integers = std::vector<std::int64_t>;
using axis_argument = std::optional<std::variant<int, integers>>;
using operand = const any_view&;

// With no scratch, the call takes the library's pool. With an empty view, a call that needs scratch launches
// nothing and returns the bytes it needs, so that Python can allocate them and call again. The result is 0
// once the call is made.
template <class Call>
std::size_t run(const shared_queue& place, const any_view* scratch, const Call& call) {
  const without_gil unlocked;
  if (scratch == nullptr) {
    place.run_with_pool(call);
    return 0;
  }
  if (scratch->empty()) return place.run_or_measure(call);
  const any_view bytes(scratch->memory(), dtype::bytes1, scratch->shape(), {1}, scratch->offset(), false);
  place.run_with_scratch(view<std::byte>(bytes), call);
  return 0;
}

template <class T>
using from_python = std::conditional_t<std::is_same_v<T, operand>, const held_view&, T>;

// The arguments pick one of an operation's overloads.
template <class... Arguments>
void define(nb::module_& module, const char* name,
            std::type_identity_t<void (*)(const queue&, Arguments...)> call) {
  module.def(name, [call](const shared_queue& place, std::optional<const held_view*> scratch,
                          from_python<Arguments>... arguments) {
    return run(place, scratch.value_or(nullptr), [&](const queue& q) { call(q, arguments...); });
  });
}

// A rule may serve several calls, so Python passes the name that an error is to start with.
template <class... Arguments>
void define_shape(nb::module_& module, const char* name, dims (*rule)(Arguments...)) {
  module.def(name, [rule](std::string_view call, Arguments... arguments) {
    try {
      const dims shape = rule(arguments...);
      return integers(shape.begin(), shape.end());
    } catch (const error& failure) {
      throw error(failure.code(), std::string(call) + ": " + failure.what());
    }
  });
}

inline axes axes_of(const axis_argument& axis) {
  return axis ? std::visit([](const auto& given) { return axes(given); }, *axis) : axes(all_axes);
}

// `names` are in the order of the enumerators.
template <class Enum>
Enum chosen(const char* option, std::string_view name, std::initializer_list<std::string_view> names) {
  const auto* found = std::find(names.begin(), names.end(), name);
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  std::string message = std::string(option) + " is \"" + std::string(name) + "\", not one of:";
  for (const std::string_view known : names) message.append(" ").append(known);
  throw error(errc::invalid_argument, message);
}

inline nan_order nans_of(std::string_view name) {
  return chosen<nan_order>("nans", name, {"largest", "last", "total"});
}

// A per-lane operand, as lanesort/_per_lane.py makes it. Python must keep the view alive.
template <class T>
using per_lane_argument = std::variant<T, held_view>;

template <class T>
per_lane<T> per_lane_of(const per_lane_argument<T>& given) {
  return std::visit([](const auto& value) { return per_lane<T>(value); }, given);
}

}  // namespace lanesort::python
