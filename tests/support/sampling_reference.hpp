#pragma once

// Sampling as docs/sampling.md defines it, in `double` and by sorting. The benchmark checks with it too.

#include <lanesort/sample.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace lanesort::test {

// One lane's options, as a view may hold them.
struct request {
  float temperature = 1;
  std::int64_t top_k = 0;
  float top_p = 1;
  float min_p = 0;
  float u = 0.5F;
};

// Each check returns what is wrong, or nothing. The stated errors leave some choice of where a filter cuts.
class sampling_reference {
 public:
  sampling_reference(std::vector<double> logits, const request& asked, filter_order order);

  // It also settles where the filters cut, so that a draw must agree with the probabilities.
  std::string check_probabilities(const std::vector<double>& probabilities);

  std::string check_draw(std::int64_t token, std::optional<double> logprob = {}, bool raw = false) const;

 private:
  double exponent(std::size_t token, double temperature) const;

  // How many stay, with the sums of top-p and the weights of min-p off by `bias` times their errors.
  std::size_t count_kept(const request& asked, filter_order order, double bias) const;

  std::vector<double> logits_;
  std::vector<std::size_t> ranked_;
  double temperature_;
  double u_;
  std::size_t least_kept_ = 0, most_kept_ = 0;
};

}  // namespace lanesort::test
