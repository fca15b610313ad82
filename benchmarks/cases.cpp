#include "benchmarks/cases.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace lanesort::bench {
namespace {

const family* last_family = nullptr;

constexpr std::array type_names{"bool", "i8",  "i16", "i32",  "i64", "u8", "u16",
                                "u32",  "u64", "f16", "bf16", "f32", "f64"};

// N, 2^N or 2^N+M; zero for anything else.
std::int64_t parse_extent(const std::string& text) {
  std::istringstream in(text);
  std::int64_t extent = 0;
  in >> extent;
  if (int exponent = 0; in && !in.eof() && extent == 2 && in.get() == '^' && in >> exponent) {
    std::int32_t more = 0;
    if (!in.eof()) in >> more;
    extent = exponent >= 0 && exponent < 62 ? (std::int64_t{1} << exponent) + more : 0;
  } else if (extent == 2 && text != "2") {
    return 0;
  }
  return in && in.eof() ? extent : 0;
}

}  // namespace

family::family(void (*add_to)(catalogue&)) noexcept : add(add_to), next(std::exchange(last_family, this)) {}

const catalogue& all_cases() {
  static const catalogue all = [] {
    catalogue found;
    for (const family* each = last_family; each != nullptr; each = each->next) each->add(found);
    std::ranges::stable_sort(found.cases, {},
                             [](const named_case& each) { return each.name.substr(0, each.name.find('/')); });
    return found;
  }();
  return all;
}

std::string short_name(dtype type) { return type_names.at(static_cast<std::size_t>(type)); }

std::string short_name(const dims& shape) {
  const auto first = static_cast<std::uint64_t>(shape[0]);
  if (shape.size() == 1 && std::has_single_bit(first)) return "2^" + std::to_string(std::countr_zero(first));
  std::string text;
  for (const std::int64_t extent : shape) text.append(text.empty() ? "" : "x").append(std::to_string(extent));
  return text;
}

dtype parse_type(const std::string& text) {
  const auto found = std::find(type_names.begin(), type_names.end(), text);
  if (found != type_names.end()) return static_cast<dtype>(found - type_names.begin());
  std::string message = "no type is called '" + text + "'; there are:";
  for (const char* known : type_names) message.append(" ").append(known);
  throw std::invalid_argument(message);
}

dims parse_shape(const std::string& text) {
  dims shape;
  std::istringstream in(text + "x");
  for (std::string extent; std::getline(in, extent, 'x');) shape.push_back(parse_extent(extent));
  if (*std::min_element(shape.begin(), shape.end()) > 0) return shape;
  throw std::invalid_argument("'" + text + "' is not a shape such as 64x151936, 2^20 or 8x2^10+1");
}

std::int64_t parse_count(const std::string& text) {
  const dims count = parse_shape(text);
  if (count.size() != 1) throw std::invalid_argument("'" + text + "' is not a count such as 1000 or 2^20");
  return count[0];
}

std::int64_t element_count(const dims& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
}

std::string flags_of(const problem& task) {
  std::ostringstream flags;
  flags << "--op " << task.operation << " --type " << short_name(task.type) << " --shape "
        << short_name(task.shape) << " --axis " << task.axis << " --dist " << task.distribution;
  const char* lead = " --strides ";
  for (const layout& place : task.layouts) flags << std::exchange(lead, ",") << short_name(place);
  lead = " --set ";
  for (const auto& [name, value] : task.settings) flags << std::exchange(lead, ",") << name << '=' << value;
  return flags.str();
}

}  // namespace lanesort::bench
