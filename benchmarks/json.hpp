#pragma once

// Writes JSON on one line. Boost.JSON needs Boost 1.75, and Boost.PropertyTree quotes its numbers.

#include <cmath>
#include <iomanip>
#include <sstream>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace lanesort::bench {

class json {
 public:
  json() = default;  // null
  json(bool value) : text_(value ? "true" : "false") {}
  json(const char* value) : json(std::string(value)) {}

  json(const std::string& value) {
    std::ostringstream out;
    out << '"' << std::hex << std::setfill('0');
    for (const char c : value) {
      if (c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ') {
        out << "\\u" << std::setw(4) << int{c};
      } else {
        out << c;
      }
    }
    text_ = out.str() + '"';
  }

  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  json(Number value) {
    if (std::isfinite(static_cast<double>(value))) text_ = std::to_string(value);
  }

  template <class Range>
  static json array(const Range& elements) {
    std::string list;
    for (const auto& element : elements) list.append(list.empty() ? "" : ", ").append(json(element).text_);
    return verbatim('[' + list + ']');
  }

  template <class Members = std::vector<std::pair<std::string, json>>>
  static json object(const Members& members) {
    std::string list;
    for (const auto& [name, value] : members) {
      list.append(list.empty() ? "" : ", ").append(json(name).text_ + ": " + json(value).text_);
    }
    return verbatim('{' + list + '}');
  }

  const std::string& text() const { return text_; }

 private:
  static json verbatim(std::string text) {
    json made;
    made.text_ = std::move(text);
    return made;
  }

  std::string text_ = "null";
};

}  // namespace lanesort::bench
