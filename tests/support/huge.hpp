#pragma once

// Arrays of more than 2^32 elements. Each repeats a short pattern, so its result follows from the pattern's.
// A pattern's size is no power of two, so that an offset cut to 32 bits finds another element.

#include "tests/support/host_array.hpp"
#include "tests/support/targets.hpp"

// These take much of an 80 GB GPU, so they run only with --no-skip, and one at a time.
#define LANESORT_HUGE_TEST(name) TEST_CASE(name* doctest::test_suite("huge") * doctest::skip())

namespace lanesort::test {

inline constexpr i64 past_32_bits = i64{1} << 32;
inline constexpr i64 period = 1000003;  // of a pattern with one axis

// Enough that the last two repeats lie wholly past element 2^32.
i64 repeats_of(const dims& pattern_shape);

// An array with a new first axis.
device_array make_repeats(const queue& q, dtype type, i64 repeats, const dims& pattern_shape);
device_array repeat(const queue& q, const host_array& pattern, i64 repeats);

// Reads the first, the middle and the last three slices along the first axis.
void for_some_repeats(const queue& q, const any_view& all,
                      const std::function<void(const host_array&)>& check);
void check_repeats(const char* what, const queue& q, const any_view& all, const host_array& wanted);

// Checks a dense array at its ends, around elements 2^31 and 2^32, and at a million places between.
void check_samples(const queue& q, const any_view& all, const std::function<u64(i64 index)>& wanted_bits);

}  // namespace lanesort::test
