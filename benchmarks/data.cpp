#include "benchmarks/data.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <stdexcept>
#include <string_view>

#include "benchmarks/cases.hpp"
#include "benchmarks/file_rows.hpp"
#include "benchmarks/sampled_places.hpp"

namespace lanesort::bench {
namespace {

#define QUOTED(name) #name,
constexpr std::array drawn_names{DISTRIBUTIONS(QUOTED) ORDINARY_DISTRIBUTIONS(QUOTED)};
constexpr std::array ordinary_names{ORDINARY_DISTRIBUTIONS(QUOTED)};

// A drawn distribution, with other keys planted at the places that a sampler reads.
struct construction {
  std::string_view name;
  const char* background;
  std::vector<i64> (*places)(i64 length);
  int planted;
};

constexpr std::array<construction, 11> constructions{{
    {"against_sort", "random", sort_sample_places, PLANT_LEAST},
    {"against_sort_high", "random", sort_sample_places, PLANT_GREATEST},
    {"against_sort_few", "sixteen", sort_sample_places, PLANT_LEAST},
    {"against_sort_narrow", "prefix", sort_sample_places, PLANT_RANDOM},
    {"against_sort_crowds", "crowds", sort_sample_places, PLANT_RANDOM},
    {"against_sort_several", "sixteen", sort_sample_places, PLANT_RANDOM},
    {"against_sort_many", "quantized", sort_sample_places, PLANT_RANDOM},
    {"against_top_k", "random", top_k_sample_places, PLANT_LEAST},
    {"against_top_k_few", "sixteen", top_k_sample_places, PLANT_LEAST},
    {"against_top_k_narrow", "prefix", top_k_sample_places, PLANT_LEAST},
    {"against_quantile", "random", quantile_sample_places, PLANT_LEAST},
}};

const construction* find_construction(const std::string& name) {
  const auto found = std::find_if(constructions.begin(), constructions.end(),
                                  [&](const construction& each) { return each.name == name; });
  return found == constructions.end() ? nullptr : &*found;
}

// The kind and the number of "ids1000", "runs1000" or "distinct", for an array of this size.
std::optional<std::array<i64, 2>> find_ids(const std::string& name, i64 size) {
  if (name == "distinct")
    return {{IDS_DISTINCT, static_cast<i64>(std::bit_width(static_cast<u64>(size - 1) | 1))}};
  if (name.starts_with("ids")) return {{IDS_DRAWN, parse_count(name.substr(3))}};
  if (name.starts_with("runs")) return {{IDS_IN_RUNS, parse_count(name.substr(4))}};
  return {};
}

i64 code_of(const std::string& name) {
  const auto found = std::find(drawn_names.begin(), drawn_names.end(), name);
  if (found != drawn_names.end()) return found - drawn_names.begin();
  std::string message = "no distribution is called '" + name + "'; there are:";
  for (const char* known : drawn_names) message.append(" ").append(known);
  for (const construction& known : constructions) message.append(" ").append(known.name);
  throw std::invalid_argument(message +
                              " idsN runsN distinct; and the groups hard, ordinary and constructed");
}

std::vector<std::string> members_of(const std::string& word) {
  if (word == "hard") return {HARD_DISTRIBUTIONS(QUOTED)};
  if (word == "ordinary") return {ordinary_names.begin(), ordinary_names.end()};
  if (word == "constructed") {
    std::vector<std::string> names;
    names.reserve(constructions.size());
    for (const construction& each : constructions) names.emplace_back(each.name);
    return names;
  }
  if (!is_constructed(word) && !find_ids(word, 1) && !names_file(word)) code_of(word);
  return {word};
}

}  // namespace

recipe recipe_of(const std::string& distribution, const data_request& wanted) {
  if (names_file(distribution)) return recipe_from_file(distribution, wanted);
  const construction* built = find_construction(distribution);
  const i64 type = type_code(wanted.type);
  const auto stream = static_cast<i64>(static_cast<u64>(wanted.seed) << 8) + wanted.operand;
  if (const auto ids = find_ids(distribution, wanted.size))
    return {{"fill_ids", wanted.size, {type, (*ids)[0], stream, (*ids)[1], wanted.size}}};
  const i64 code = code_of(built != nullptr ? built->background : distribution);
  const bool ordinary = code >= std::ssize(drawn_names) - std::ssize(ordinary_names);
  recipe steps{{ordinary ? "fill_ordinary" : "fill",
                wanted.size,
                {type, code, stream, wanted.lane_length, wanted.lane_stride, wanted.seed}}};
  if (built == nullptr) return steps;

  std::vector<i64> places = built->places(wanted.lane_length);
  const i64 count = std::ssize(places);
  if (count == 0) return steps;
  steps.push_back({"plant",
                   wanted.size / wanted.lane_length * count,
                   {type, built->planted, stream, wanted.lane_length, wanted.lane_stride, count, wanted.size},
                   std::move(places)});
  return steps;
}

std::vector<std::string> expand_distributions(const std::vector<std::string>& words) {
  std::vector<std::string> names;
  for (const std::string& word : words) {
    const std::vector<std::string> members = members_of(word);
    names.insert(names.end(), members.begin(), members.end());
  }
  return names;
}

bool is_constructed(const std::string& distribution) { return find_construction(distribution) != nullptr; }

}  // namespace lanesort::bench
