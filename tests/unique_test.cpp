// `unique` against grouping on the host.

#include <cmath>

#include "common/table/tuning.hpp"
#include "kernels/table/runs.h"
#include "tests/support/guarded.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/tables.hpp"

namespace lanesort::test {
namespace {

enum : unsigned { counts = 1, firsts = 2, inverse = 4, everything = 7 };

struct request {
  unsigned outputs = everything;
  bool consecutive = false;
  std::optional<i64> room = {};  // of the lists
  std::optional<i64> length = {};
  u64 seed = 0;  // odd ones give every operand random strides
};

void check_unique(const target& on, const host_array& keys, const request& asked) {
  const i64 room = asked.room.value_or(keys.size());
  INFO(name_of(keys.type()), " of shape ", to_string(keys.shape()), ", outputs ", asked.outputs,
       ", consecutive ", asked.consecutive, ", room ", room, ", length ", asked.length.value_or(keys.size()),
       ", seed ", asked.seed);
  random_source random(asked.seed);
  const auto place = [&](const dims& shape) {
    return asked.seed % 2 != 0 ? random_placement(shape, random) : dense_placement(shape);
  };
  const auto has = [&](unsigned output) { return (asked.outputs & output) != 0; };
  const auto numbers = [&](const dims& shape) {
    return guarded_view(on.q, random.one_in(2) ? dtype::int32 : dtype::int64, shape, place(shape));
  };
  const guarded_view keys_in(on.q, keys, place(keys.shape())),
      keys_out(on.q, keys.type(), {room}, place({room}));
  const guarded_view count_out = numbers({1}), counts_out = numbers({room}), first_out = numbers({room}),
                     inverse_out = numbers(has(inverse) ? keys.shape() : dims{1});
  unique_outputs outputs;
  if (has(counts)) outputs.counts_out = counts_out.view();
  if (has(firsts)) outputs.first_out = first_out.view();
  if (has(inverse)) outputs.inverse_out = inverse_out.view();
  unique_options options{asked.consecutive};
  if (asked.length) options.lengths = upload(on.q, std::vector{*asked.length});

  const reference_groups groups(keys, std::clamp<i64>(asked.length.value_or(keys.size()), 0, keys.size()),
                                asked.consecutive);
  const auto wanted = [&](const guarded_view& out, unsigned output, const std::vector<i64>& entries) {
    return has(output) ? overwritten(out.read(), entries) : out.read();
  };
  const host_array wanted_keys = overwritten(keys_out.read(), keys, groups.firsts);
  const host_array wanted_counts = wanted(counts_out, counts, groups.counts);
  const host_array wanted_firsts = wanted(first_out, firsts, groups.firsts);
  const host_array wanted_inverse = wanted(inverse_out, inverse, groups.inverse);
  unique(on.q, keys_in.view(), keys_out.view(), count_out.view(), outputs, options);
  CHECK(static_cast<i64>(count_out.read().value(0)) == std::ssize(groups.firsts));
  check_same("keys_out", keys_out.read(), wanted_keys);
  check_same("counts_out", counts_out.read(), wanted_counts);
  check_same("first_out", first_out.read(), wanted_firsts);
  check_same("inverse_out", inverse_out.read(), wanted_inverse);
  keys_in.check_untouched("keys");
}

}  // namespace

TEST_CASE("unique: all NaNs are one key, both zeros another, and each has the bits of its first") {
  on_each_device([](const target& on) {
    const array<float> keys = upload(on.q, std::vector{3.0F, -NAN, 0.0F, 3.0F, NAN, -0.0F, -0.0F});
    const array<int> count(on.q, {}), sizes(on.q, {3});
    unique(on.q, keys, keys, count, {.counts_out = sizes});
    const std::vector<float> found = download(on.q, keys);
    CHECK(download(on.q, count) == std::vector{3});
    CHECK(download(on.q, sizes) == std::vector{3, 2, 2});
    CHECK((found[0] == 0 && !std::signbit(found[0]) && found[1] == 3));
    CHECK((std::isnan(found[2]) && std::signbit(found[2])));
  });
}

TEST_CASE("unique: each type, with keys that fit a tally and keys that overflow it") {
  on_miniature_rows([](const target& on) {
    u64 seed = 0;
    for (const dtype type : key_types) {
      for (const i64 choices : {25, 3000}) {
        for (const unsigned outputs : {counts, everything}) {
          if (outputs == everything && size_of(type) < 4) continue;
          ++seed;
          check_unique(on, among_few(type, 5000, choices, seed), {.outputs = outputs, .seed = seed / 3});
        }
      }
    }
  });
}

TEST_CASE("unique: random shapes, outputs, room and lengths") {
  on_table_rows([](const target& on) {
    for (u64 seed = 0; seed < 60; ++seed) {
      random_source random(seed);
      const dims shape = random.one_in(2) ? dims{random.between(1000, 9000)}
                                          : dims{random.between(30, 99), 5, random.between(7, 12)};
      const dtype type = random.among(std::array{dtype::float32, dtype::int32, dtype::float64});
      const i64 size = count_of(shape);
      const host_array keys = random.one_in(2)
                                  ? make_data(type, shape, random.among(all_distributions), seed)
                                  : among_few(type, size, random.between(1, 90), seed).as(type, shape);
      request asked{.outputs = static_cast<unsigned>(random.between(0, everything)),
                    .consecutive = random.one_in(3),
                    .seed = seed};
      if (random.one_in(3)) asked.room = random.between(1, size + 5) >> random.between(0, 8);
      if (random.one_in(3)) asked.length = random.between(-2, size + 2) >> random.between(0, 7);
      check_unique(on, keys, asked);
    }
  });
}

TEST_CASE("unique: a run of three at each edge of a tile, and at the end") {
  on_each_row({detail::tuning_row::miniature}, [](const target& on) {
    const i64 tile = i64{detail::table_tunings[on.profile.row].threads} * detail::RUN_ITEMS;
    for (const i64 size : {3 * tile, 3 * tile + 1}) {
      for (const i64 start : {tile - 3, tile - 2, tile - 1, tile, 2 * tile - 1, size - 3}) {
        host_array keys(dtype::int32, {size});
        for (i64 i = 0; i < size; ++i)
          keys.set_bits(i, static_cast<u64>(i >= start && i < start + 3 ? start : i));
        check_unique(on, keys, {.consecutive = true});
      }
    }
  });
}

TEST_CASE("unique: runs that span tiles, and more tiles than one group of the chain has") {
  on_table_rows([](const target& on) {
    const i64 tile = i64{detail::table_tunings[on.profile.row].threads} * detail::RUN_ITEMS;
    for (const i64 run : {tile, 3 * tile + 5, 33 * tile - 1, 70 * tile}) {
      host_array keys(dtype::int32, {66 * tile + 1});
      for (i64 i = 0; i < keys.size(); ++i) keys.set_bits(i, static_cast<u64>(i / run % 3));
      check_unique(on, keys, {.outputs = counts, .consecutive = true});
    }
  });
}

TEST_CASE("unique: an inverse that takes two or three passes to group") {
  on_miniature_rows([](const target& on) {
    for (const i64 size : {4096, 4097, 9000}) {
      const host_array keys = among_few(dtype::int32, size, 3000, 1);
      check_unique(on, keys, {.outputs = everything});
      check_unique(on, keys, {.outputs = everything, .length = size - 1025});
    }
  });
}

TEST_CASE("unique: wide keys that share a half, and keys whose tags a tally cannot keep") {
  on_miniature_rows([](const target& on) {
    constexpr u64 empty_tag = 0xB5297A4D68E31DA4;
    for (const u64 base : {u64{0}, empty_tag}) {
      for (const dtype type : {dtype::uint32, dtype::uint64}) {
        host_array keys(type, {4000});
        random_source random(base);
        for (i64 i = 0; i < keys.size(); ++i) keys.set_bits(i, base ^ (random.bits() & 0x300000003));
        check_unique(on, keys, {});
      }
    }
  });
}

TEST_CASE("unique: no keys, one key of rank 0, and refusals") {
  on_each_device([](const target& on) {
    const queue& q = on.q;
    const array<int> keys = upload(q, std::vector{7, 7, 7, 7}), out(q, {4}),
                     count = upload(q, std::vector{5});
    unique(q, array<int>(q, {3, 0}), out, count, {.inverse_out = array<int>(q, {3, 0})});
    CHECK(download(q, count) == std::vector{0});
    unique(q, keys.slice(0, 0, 1).reshape({}), out, count);
    CHECK(download(q, count) == std::vector{1});
    CHECK(download(q, out)[0] == 7);

    const array<float> real(q, {4});
    const array<int> square(q, {2, 2});
    const any_view& untyped = real;
    check_refusal({"unique", "keys_out", "float32", "keys", "int32"},
                  [&] { unique(q, keys, untyped, count); });
    check_refusal({"unique", "keys_out", "rank 1"}, [&] { unique(q, keys, square, count); });
    check_refusal({"unique", "count_out", "one element"}, [&] { unique(q, keys, out, square); });
    check_refusal({"unique", "counts_out", "float32"},
                  [&] { unique(q, keys, out, count, {.counts_out = real}); });
    check_refusal({"unique", "first_out", "overlaps keys_out"},
                  [&] { unique(q, keys, out, count, {.first_out = out}); });
    check_refusal({"unique", "inverse_out", "[2, 2]", "keys", "[4]"},
                  [&] { unique(q, keys, out, count, {.inverse_out = square}); });
    check_refusal({"unique", "lengths", "[2, 2]"},
                  [&] { unique(q, keys, out, count, {}, {.lengths = square}); });
    check_refusal({"unique", "count_out", "int32", "int64"},
                  [&] { unique(q, keys.slice(0, 0, 1).broadcast_to({i64{1} << 31}), out, count); });
  });
}

TEST_CASE("unique: many keys" * doctest::test_suite("large")) {
  on_each_gpu([](const target& on) {
    // The capacity chooses the plan, and the length keeps the reference short.
    constexpr i64 size = 8'400'000, length = 600'000;
    check_unique(on, among_few(dtype::float64, size, 3000, 1),
                 {.outputs = counts, .room = 5000, .length = length});
    check_unique(on, among_few(dtype::float32, size / 4, 100'000, 2), {.room = 5000, .length = length});
    check_unique(on, among_few(dtype::float32, length, 2, 3), {.consecutive = true});
  });
}

}  // namespace lanesort::test
