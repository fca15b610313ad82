// These places restate those of the library's kernels/sort/partition/partition.h,
// kernels/select/filter/bound.cl and kernels/kth/kth_sample_kernel.cl, and must change when those do.

#include "benchmarks/sampled_places.hpp"

#include <algorithm>

namespace lanesort::bench {
namespace {

using i64 = std::int64_t;
using u32 = std::uint32_t;

// floor(whole * fraction / 2^32), for a whole of any size.
i64 share_of(i64 whole, u32 fraction) {
  const std::uint64_t low = std::uint64_t{static_cast<u32>(whole)} * fraction;
  return (whole >> 32) * fraction + static_cast<i64>(low >> 32);
}

std::vector<i64> distinct(std::vector<i64> places) {
  std::ranges::sort(places);
  places.erase(std::unique(places.begin(), places.end()), places.end());
  return places;
}

// A pass reads a pair of neighbours in each of count / 2 equal parts of its segment.
std::vector<i64> places_of_pass(i64 length) {
  std::vector<i64> places;
  for (u32 count = 32; count <= 8192 && count <= length / 16; count *= 2) {
    const i64 part = (length << 12) / (count / 2);
    for (u32 pair = 0; pair < count / 2; ++pair) {
      u32 scrambled = (pair + 1) * 0x9E3779B1U;
      scrambled = (scrambled ^ scrambled >> 15) * 0x85EBCA6BU;
      scrambled = (scrambled ^ scrambled >> 13) * 0xC2B2AE35U;
      const i64 first = (pair * part + share_of(part, scrambled)) >> 12;
      places.insert(places.end(), {first, std::min(first + 1, length - 1)});
    }
  }
  return distinct(places);
}

}  // namespace

std::vector<i64> sort_sample_places(i64 length) {
  const std::vector<i64> first = places_of_pass(length);
  std::vector<i64> entries(first.size());
  std::ranges::transform(first, entries.begin(), [](i64 position) { return 2 * position; });

  // A place in the bucket lies as much further on in the lane as there are planted keys before it.
  auto passed = first.begin();
  for (const i64 in_bucket : places_of_pass(length - std::ssize(first))) {
    while (passed != first.end() && *passed <= in_bucket + (passed - first.begin())) ++passed;
    entries.push_back(2 * (in_bucket + (passed - first.begin())) + 1);
  }
  return entries;
}

// A sample reads one run of 8 keys in each stratum of 2^shift runs.
std::vector<i64> top_k_sample_places(i64 length) {
  constexpr i64 run = 8, least_strata = 4, most_strata = 2048;
  std::vector<i64> runs;
  for (int shift = 1; (length >> shift) / run >= least_strata; ++shift) {
    for (i64 stratum = 0; stratum < std::min(most_strata, (length >> shift) / run); ++stratum) {
      const u32 scrambled = static_cast<u32>(stratum + 1) * 0x9E3779B9U;
      runs.push_back((stratum << shift) +
                     share_of(i64{1} << shift, (scrambled ^ scrambled >> 15) * 0x85EBCA6BU));
    }
  }
  std::vector<i64> entries;
  for (const i64 each : distinct(runs)) {
    for (i64 key = 0; key < run; ++key) entries.push_back(2 * (each * run + key));
  }
  return entries;
}

// A sample reads one aligned run of up to 16 keys of four bytes in each of 2^bits parts.
std::vector<i64> quantile_sample_places(i64 length) {
  constexpr i64 run = 16, least_part = 256;
  std::vector<i64> entries;
  for (int bits = 1; bits <= 15 && length >> bits >= least_part; ++bits) {
    for (u32 part = 0; part < 1U << bits; ++part) {
      const u32 scrambled = (part + 1) * 0x9E3779B9U;
      const i64 place =
          share_of(length, part << (32 - bits) | (scrambled ^ scrambled >> 15) * 0x85EBCA6BU >> bits);
      for (i64 key = 0; key < run; ++key)
        entries.push_back(2 * std::min(place / run * run + key, length - 1));
    }
  }
  return distinct(entries);
}

}  // namespace lanesort::bench
