#pragma once

// A call as Python asks for it. This file uses no Python, so it also serves XLA's threads.

#include <lanesort/lanesort.hpp>

#include <algorithm>
#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lanesort::python {

class arguments;
using operation = void (*)(const queue&, const arguments&);
using view_list = std::span<const any_view* const>;

operation operation_named(std::string_view name);

// A call has so few arguments that a list finds them sooner than a map does.
template <class T>
struct by_name : std::vector<std::pair<std::string, T>> {
  const T* find(std::string_view name) const {
    for (const auto& [key, value] : *this) {
      if (key.size() == name.size() && key == name) return &value;
    }
    return nullptr;
  }
};

// The name of a call and its arguments, from a text such as "sum x=#0:3,4 out=#1:1,4 axis=0".
//
// An option is a list of words or numbers. An operand is `#`, its place among the call's views, `:` and the
// shape to reshape that view to. It may go on with `:` and a shape to broadcast that to.
class request {
 public:
  explicit request(std::string_view text);

  void operator()(const queue& q, view_list views) const;

 private:
  friend class arguments;

  struct operand {
    std::size_t place = 0;
    dims shape;
    std::optional<dims> broadcast;
  };

  std::string call_;
  operation operation_;
  by_name<operand> operands_;
  by_name<std::vector<std::string>> options_;
};

// What an operation reads, by name.
class arguments {
 public:
  arguments(const request& asked, view_list views) : asked_(asked), views_(views) {}

  bool has_view(std::string_view name) const { return asked_.operands_.find(name) != nullptr; }
  bool has_option(std::string_view name) const { return asked_.options_.find(name) != nullptr; }

  any_view operator[](std::string_view name) const;
  std::optional<any_view> view_if(std::string_view name) const;

  template <class T>
  T number(std::string_view name, std::size_t index = 0) const {
    const std::string& text = option(name).at(index);
    T value{};
    if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc{}) {
      refuse(name, "is " + text + ", which is out of range");
    }
    return value;
  }

  template <class T>
  std::vector<T> numbers(std::string_view name) const {
    std::vector<T> all(option(name).size());
    for (std::size_t index = 0; index < all.size(); ++index) all[index] = number<T>(name, index);
    return all;
  }

  bool flag(std::string_view name, std::size_t index = 0) const { return option(name).at(index) == "True"; }

  // `words` are in the order of the enumerators.
  template <class Enum>
  Enum choice(std::string_view name, std::initializer_list<std::string_view> words,
              std::size_t index = 0) const {
    const auto* found = std::find(words.begin(), words.end(), option(name).at(index));
    if (found == words.end()) refuse(name, "is unknown");
    return static_cast<Enum>(found - words.begin());
  }

  // The option `axis`, or all axes if there is none.
  axes lane() const;

  per_lane<float> floats(std::string_view name) const {
    return has_view(name) ? per_lane<float>((*this)[name]) : per_lane<float>(number<double>(name));
  }
  per_lane<std::int64_t> integers(std::string_view name) const {
    return has_view(name) ? per_lane<std::int64_t>((*this)[name])
                          : per_lane<std::int64_t>(number<std::int64_t>(name));
  }

 private:
  const std::vector<std::string>& option(std::string_view name) const;
  [[noreturn]] void refuse(std::string_view name, const std::string& fault) const;

  const request& asked_;
  view_list views_;
};

}  // namespace lanesort::python
