#include "tests/support/sampling_reference.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>
#include <utility>

#include "common/failure.hpp"

namespace lanesort::test {
namespace {

using detail::describe;

constexpr double sum_error = 1e-5, probability_error = 1e-4;

bool is_greedy(const request& asked) { return asked.temperature < FLT_MIN; }

}  // namespace

sampling_reference::sampling_reference(std::vector<double> logits, const request& asked, filter_order order)
    : logits_(std::move(logits)),
      temperature_(std::isnan(asked.temperature) || is_greedy(asked) ? 1 : asked.temperature),
      u_(asked.u > 0 ? std::min<double>(asked.u, 1 - 0x1p-24) : 0) {
  const bool has_infinity = std::ranges::count(logits_, HUGE_VAL) != 0;
  for (std::size_t token = 0; token < logits_.size(); ++token) {
    if (has_infinity ? logits_[token] == HUGE_VAL : logits_[token] > -HUGE_VAL) ranked_.push_back(token);
  }
  std::ranges::stable_sort(ranked_, [&](std::size_t a, std::size_t b) { return logits_[a] > logits_[b]; });
  if (ranked_.empty()) return;
  least_kept_ = count_kept(asked, order, -1);
  most_kept_ = count_kept(asked, order, 1);
}

double sampling_reference::exponent(std::size_t token, double temperature) const {
  const double largest = logits_[ranked_[0]];
  return logits_[token] == largest ? 0 : (logits_[token] - largest) / temperature;
}

std::size_t sampling_reference::count_kept(const request& asked, filter_order order, double bias) const {
  if (is_greedy(asked)) return 1;
  std::vector<double> weights, sums;
  weights.reserve(ranked_.size());
  for (const std::size_t token : ranked_) {
    weights.push_back(std::exp(exponent(token, order == filter_order::temperature_last ? 1 : temperature_)));
  }
  std::partial_sum(weights.begin(), weights.end(), std::back_inserter(sums));

  std::size_t kept = ranked_.size();
  const auto apply_min_p = [&] {
    // A tie with the first token weighs exactly 1.
    const auto is_light = [&](std::size_t rank) {
      const bool ties = logits_[ranked_[rank]] == logits_[ranked_[0]];
      return weights[rank] * (ties || asked.min_p > 1 ? 1 : 1 + bias * probability_error) < asked.min_p;
    };
    while (kept > 1 && is_light(kept - 1)) --kept;
  };
  if (order == filter_order::min_p_first) apply_min_p();
  if (asked.top_k > 0) kept = std::min(kept, static_cast<std::size_t>(asked.top_k));
  if (asked.top_p < 1) {
    const double target =
        (asked.top_p + bias * sum_error) * (order == filter_order::joint ? sums.back() : sums[kept - 1]);
    while (kept > 1 && sums[kept - 2] >= target) --kept;
  }
  apply_min_p();
  return kept;
}

std::string sampling_reference::check_probabilities(const std::vector<double>& probabilities) {
  std::size_t kept = most_kept_;
  while (kept > least_kept_ && probabilities[ranked_[kept - 1]] == 0) --kept;
  least_kept_ = most_kept_ = kept;

  std::vector<double> weights(logits_.size(), -1);
  double total = 0;
  for (std::size_t rank = 0; rank < kept; ++rank) {
    total += weights[ranked_[rank]] = std::exp(exponent(ranked_[rank], temperature_));
  }
  for (std::size_t token = 0; token < logits_.size(); ++token) {
    const double wanted = weights[token] < 0 ? 0 : weights[token] / total;
    const double slack = weights[token] < 0 ? 0
                         : wanted < FLT_MIN ? 1.001 * FLT_MIN
                                            : probability_error * wanted;
    if (!(std::abs(probabilities[token] - wanted) <= slack)) {
      return describe("token ", token, " has probability ", probabilities[token], ", not ", wanted, ", with ",
                      kept, " kept");
    }
  }
  return {};
}

std::string sampling_reference::check_draw(std::int64_t token, std::optional<double> logprob,
                                           bool raw) const {
  if (ranked_.empty()) {
    return token == -1 && logprob.value_or(-HUGE_VAL) == -HUGE_VAL
               ? ""
               : describe("a lane with no token gives ", token);
  }
  const auto drawn = static_cast<std::size_t>(token);
  double raw_total = 0;
  for (const std::size_t each : ranked_) raw_total += std::exp(exponent(each, 1));

  double before = 0, through = 0, total = 0;
  bool is_kept = false, is_picked = false;
  for (std::size_t rank = 0; rank < most_kept_; ++rank) {
    const double weight = std::exp(exponent(ranked_[rank], temperature_));
    total += weight;
    before += ranked_[rank] < drawn ? weight : 0;
    through += ranked_[rank] <= drawn ? weight : 0;
    is_kept |= ranked_[rank] == drawn;
    if (rank + 1 < least_kept_ || !is_kept) continue;
    if (before > (u_ + sum_error) * total || through < (u_ - sum_error) * total) continue;
    is_picked = true;
    const double wanted = exponent(drawn, raw ? 1 : temperature_) - std::log(raw ? raw_total : total);
    if (!logprob || std::abs(*logprob - wanted) <= sum_error + 1e-6 * -wanted) return {};
    if (*logprob == -HUGE_VAL && wanted < -2e38) return {};
  }
  if (is_picked) return describe("token ", token, " has the wrong log-probability ", *logprob);
  return describe("token ", token, is_kept ? " is not where u points" : " is not kept", ", with ",
                  least_kept_, " to ", most_kept_, " kept");
}

}  // namespace lanesort::test
