#include "benchmarks/layout.hpp"

#include <sstream>
#include <stdexcept>

namespace lanesort::bench {

std::string short_name(const layout& place) {
  std::string text;
  for (const std::int64_t stride : place.strides) {
    text.append(text.empty() ? "" : "x").append(std::to_string(stride));
  }
  return place.offset == 0 ? text : text + "+" + std::to_string(place.offset);
}

layout parse_layout(const std::string& text) {
  constexpr std::int64_t limit = std::int64_t{1} << 40;
  std::istringstream in(text);
  layout place;
  int separator = 'x';
  for (std::int64_t number = 0; in >> number && number >= 0 && number < limit;) {
    if (separator == 'x') {
      place.strides.push_back(number);
    } else {
      place.offset = number;
    }
    if (in.eof()) return place;
    if (separator == '+') break;
    separator = in.get();
    if (separator != 'x' && separator != '+') break;
  }
  throw std::invalid_argument("'" + text +
                              "' is not a set of strides such as 1x300, or 600x2+1 with an offset");
}

std::int64_t memory_size(const dims& shape, const layout& place) {
  std::int64_t last = place.offset;
  for (int axis = 0; axis < shape.size(); ++axis) last += (shape[axis] - 1) * place.strides[axis];
  return last + 1;
}

}  // namespace lanesort::bench
