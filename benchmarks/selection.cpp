#include "benchmarks/selection.hpp"

#include <regex.h>

#include <algorithm>
#include <charconv>
#include <set>
#include <stdexcept>

#include "benchmarks/data.hpp"

namespace lanesort::bench {
namespace {

using i64 = std::int64_t;

std::vector<named_case> matching(const std::string& filter) {
  regex_t pattern;
  if (regcomp(&pattern, filter.c_str(), REG_EXTENDED | REG_NOSUB) != 0) {
    throw std::invalid_argument("'" + filter + "' is not a regular expression");
  }
  std::vector<named_case> cases = all_cases().cases;
  std::erase_if(cases, [&](const named_case& each) {
    return regexec(&pattern, each.name.c_str(), 0, nullptr, 0) != 0;
  });
  regfree(&pattern);
  if (cases.empty()) throw std::invalid_argument("no case matches '" + filter + "'; see --list");
  return cases;
}

// Lengths 2^i, 2^i + 1 and 1.5 * 2^i, for each number of lanes or else for each total size.
std::vector<dims> swept_shapes(const selection& chosen) {
  const i64 least = parse_count(chosen.sweep.at(0));
  const i64 greatest = parse_count(chosen.sweep.at(1));
  std::set<i64> lengths;
  for (i64 power = 1; power <= greatest; power *= 2) lengths.insert({power, power + 1, power + power / 2});
  std::erase_if(lengths, [&](i64 length) { return length < least || length > greatest; });

  std::vector<dims> shapes;
  for (const std::string& batch : chosen.lanes.empty() ? chosen.elements : chosen.lanes) {
    for (const i64 length : lengths) {
      const i64 lanes = std::max<i64>(1, parse_count(batch) / (chosen.lanes.empty() ? length : 1));
      shapes.push_back(chosen.axis == 0 ? dims{length, lanes} : dims{lanes, length});
    }
  }
  return shapes;
}

std::vector<named_case> own_cases(const selection& chosen) {
  std::vector<dims> shapes = chosen.sweep.empty() ? std::vector<dims>{} : swept_shapes(chosen);
  for (const std::string& shape : chosen.shapes) shapes.push_back(parse_shape(shape));
  std::vector<layout> layouts(chosen.strides.size());
  std::ranges::transform(chosen.strides, layouts.begin(), parse_layout);
  std::vector<named_case> cases;
  for (const std::string& operation : chosen.operations) {
    if (!all_cases().operations.contains(operation)) {
      throw std::invalid_argument("no operation is called '" + operation + "'; see --list");
    }
    for (const std::string& type : chosen.types) {
      for (const dims& shape : shapes) {
        std::string name = operation;
        name.append("/").append(type).append("/").append(short_name(shape));
        cases.push_back({name, {operation, shape, parse_type(type), {}, chosen.axis, "random", layouts}});
      }
    }
  }
  return cases;
}

// The targets were set for the case as it was.
void apply_setting(named_case& changed, const std::string& setting) {
  const std::size_t split = setting.find('=');
  const char* end = setting.data() + setting.size();
  i64 value = 0;
  if (split == std::string::npos || setting.back() == '=' ||
      std::from_chars(&setting[split + 1], end, value).ptr != end) {
    throw std::invalid_argument("'" + setting + "' is not a setting such as k=50");
  }
  changed.task.settings[setting.substr(0, split)] = value;
  changed.name += "/" + setting;
  changed.wanted = {};
}

named_case with_distribution(named_case changed, const std::string& distribution) {
  if (distribution == changed.task.distribution) return changed;
  changed.task.distribution = distribution;
  changed.name += "/" + distribution;
  changed.wanted = {is_constructed(distribution) ? std::vector<target>{{"torch", 0.5}} : changed.wanted.hard};
  return changed;
}

}  // namespace

std::vector<named_case> select_cases(const selection& chosen, bool for_gpu) {
  std::vector<named_case> cases = own_cases(chosen);
  if (chosen.filter) {
    const std::vector<named_case> named = matching(*chosen.filter);
    cases.insert(cases.begin(), named.begin(), named.end());
  } else if (chosen.shapes.empty() && chosen.sweep.empty()) {
    cases = all_cases().cases;
    std::erase_if(cases, [&](const named_case& each) { return !for_gpu && each.wanted.cpu.empty(); });
  }
  for (named_case& each : cases) {
    for (const std::string& setting : chosen.settings) apply_setting(each, setting);
  }
  if (chosen.distributions.empty()) return cases;

  std::vector<named_case> varied;
  for (const named_case& each : cases) {
    for (const std::string& distribution : expand_distributions(chosen.distributions)) {
      varied.push_back(with_distribution(each, distribution));
    }
  }
  return varied;
}

}  // namespace lanesort::bench
