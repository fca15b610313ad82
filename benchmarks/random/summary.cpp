#include "benchmarks/random/summary.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "benchmarks/random/draw.hpp"

namespace lanesort::bench {
namespace {

struct comparison {
  double speed_up;
  const outcome* of;
};

bool is_sound(const outcome& each) { return each.result && each.result->correct.value_or(true); }

struct tally {
  int cases = 0;
  int checked = 0;
  std::vector<comparison> compared;  // the worst first
};

// An empty name stands for all families.
tally tally_of(const std::vector<outcome>& outcomes, const std::string& family_name) {
  tally found;
  for (const outcome& each : outcomes) {
    if (!family_name.empty() && each.family_name != family_name) continue;
    ++found.cases;
    if (!is_sound(each)) continue;
    if (each.result->correct) ++found.checked;
    double fastest = HUGE_VAL;
    for (const auto& [peer, time] : each.result->peers) fastest = std::min(fastest, time);
    if (!each.result->peers.empty()) found.compared.push_back({fastest / each.result->microseconds, &each});
  }
  std::ranges::stable_sort(found.compared, {}, &comparison::speed_up);
  return found;
}

void print_row(const char* name, const tally& found, const call_family* targets) {
  std::printf("%-12s %6d %8d %9zu", name, found.cases, found.checked, found.compared.size());
  if (!found.compared.empty()) {
    double logarithms = 0;
    for (const comparison& each : found.compared) logarithms += std::log(each.speed_up);
    const double mean = std::exp(logarithms / static_cast<double>(found.compared.size()));
    const double worst = found.compared.front().speed_up;
    std::printf(" %15.3f %7.3f", mean, worst);
    if (targets != nullptr) {
      std::printf(" [mean %g: %s] [worst %g: %s]", targets->target_mean,
                  mean >= targets->target_mean ? "met" : "MISSED", targets->target_worst,
                  worst >= targets->target_worst ? "met" : "MISSED");
    }
  }
  std::printf("\n");
}

void print_cases(const char* title, const std::vector<comparison>& cases) {
  if (!cases.empty()) std::printf("\n%s\n", title);
  for (const auto& [speed_up, of] : cases) {
    std::printf("%7.3f %10.1f us  %s\n", speed_up, of->result->microseconds, of->flags.c_str());
  }
}

}  // namespace

void print_summary(const std::vector<outcome>& outcomes, bool with_targets) {
  std::printf("\n%-12s %6s %8s %9s %15s %7s\n", "family", "cases", "correct", "compared", "geometric mean",
              "worst");
  std::vector<comparison> worst_of_each;
  for (const call_family& each : call_families) {
    const tally found = tally_of(outcomes, each.name);
    if (found.cases != 0) print_row(each.name, found, with_targets ? &each : nullptr);
    if (!found.compared.empty()) worst_of_each.push_back(found.compared.front());
  }
  tally all = tally_of(outcomes, "");
  print_row("all", all, nullptr);
  print_cases("The worst of each family:", worst_of_each);
  all.compared.resize(std::min<std::size_t>(all.compared.size(), 10));
  print_cases("The worst of all:", all.compared);
  for (const outcome& each : outcomes) {
    if (!is_sound(each)) std::printf("%s %s\n", each.result ? "WRONG" : "FAILED", each.flags.c_str());
  }
  std::fflush(stdout);
}

}  // namespace lanesort::bench
