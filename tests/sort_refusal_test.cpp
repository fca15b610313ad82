#include "tests/support/guarded.hpp"
#include "tests/support/recorder.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/sort_case.hpp"

namespace lanesort::test {
namespace {

struct operands {
  queue q;
  any_view keys, values, keys_out, values_out;  // of shape [4, 6]: uint32 keys, int32 values
};

// A refused call changes nothing, and leaves its queue usable.
void check_refusals(void (*calls)(const operands&)) {
  on_each_device([&](const target& on) {
    const dims shape{4, 6};
    const auto make = [&](dtype type) { return guarded_view(on.q, type, shape, dense_placement(shape)); };
    const std::array held{make(dtype::uint32), make(dtype::int32), make(dtype::uint32), make(dtype::int32)};
    calls({on.q, held[0].view(), held[1].view(), held[2].view(), held[3].view()});
    for (const guarded_view& operand : held) operand.check_untouched("an operand");
    check_sort(on, {.shape = shape});
  });
}

}  // namespace

TEST_CASE("sort: refuses bad axes") {
  check_refusals([](const operands& x) {
    const auto along = [&](const axes& axis) {
      return [&x, axis] { sort(x.q, x.keys, x.keys_out, {axis}); };
    };
    check_refusal({"sort: ", "axis 2", "rank 2"}, along(2));
    check_refusal({"sort: ", "axis -3", "rank 2"}, along(-3));
    check_refusal({"sort: ", "empty"}, along(dims{}));
    check_refusal({"sort: ", "[1, -1]", "twice"}, along({1, -1}));
  });
  static_assert(!std::is_convertible_v<bool, axes>);
}

TEST_CASE("sort: refuses bad options") {
  check_refusals([](const operands& x) {
    const auto with = [&](const sort_options& options) {
      return [&x, options] { argsort(x.q, x.keys, x.values_out, options); };
    };
    check_refusal({"argsort: ", "[0, 33)", "uint32"}, with({.bits = {0, 33}}));
    check_refusal({"argsort: ", "[9, 8)"}, with({.bits = {9, 8}}));
    check_refusal({"argsort: ", "[-1, 8)"}, with({.bits = {-1, 8}}));
    check_refusal({"argsort: ", "NaN order 7"}, with({.nans = static_cast<nan_order>(7)}));
    check_refusal({"argsort: ", "algorithm 9"}, with({.algorithm = static_cast<sort_algorithm>(9)}));
    check_refusal({"sort: ", "unsigned", "int32"}, [&] {
      sort(x.q, x.values, x.values_out, {.bits = {0, 8}});
    });
  });
}

TEST_CASE("sort: refuses operands of the wrong type or shape") {
  check_refusals([](const operands& x) {
    const device_array opaque = make_array(x.q, dtype::bytes4, {4, 6});
    check_refusal({"argsort: ", "bytes4"}, [&] { argsort(x.q, opaque.elements, x.values_out); });
    check_refusal({"sort: ", "keys_out", "int32", "uint32"}, [&] { sort(x.q, x.keys, x.values_out); });
    check_refusal({"argsort: ", "uint32", "int32 or int64"}, [&] { argsort(x.q, x.keys, x.keys_out); });
    check_refusal({"sort_by_key: ", "values_out", "bytes4"},
                  [&] { sort_by_key(x.q, x.keys, x.values, x.keys_out, opaque.elements); });
    check_refusal({"sort: ", "[6, 4]", "[4, 6]"}, [&] { sort(x.q, x.keys, x.keys_out.transpose(0, 1)); });
    check_refusal({"sort_with_indices: ", "[24]", "[4, 6]"},
                  [&] { sort_with_indices(x.q, x.keys, x.keys_out, x.values_out.reshape({24})); });
    check_refusal({"sort_by_key: ", "[24]", "[4, 6]"}, [&] {
      sort_by_key(x.q, x.keys, x.values.reshape({24}), x.keys_out, x.values_out.reshape({24}));
    });
    check_refusal({"sort_by_key: ", "values"}, [&] {
      sort_by_key(x.q, x.keys, x.values.slice(0, 0, 3), x.keys_out, x.values_out.slice(0, 0, 3), {all_axes});
    });
    check_refusal({"sort: ", "read-only"}, [&] { sort(x.q, x.keys, x.keys_out.as_read_only()); });
  });
}

TEST_CASE("sort: refuses outputs that overlap") {
  check_refusals([](const operands& x) {
    check_refusal({"sort: ", "keys_out overlaps itself", "[0, 1]"}, [&] {
      sort(x.q, x.keys, x.keys_out.as_strided({4, 6}, {0, 1}));
    });
    check_refusal({"sort: ", "keys_out overlaps itself", "[5, 1]"}, [&] {
      sort(x.q, x.keys, x.keys_out.as_strided({4, 6}, {5, 1}));
    });
    check_refusal({"sort: ", "overlaps keys"},
                  [&] { sort(x.q, x.keys.slice(1, 0, 5), x.keys.slice(1, 1, 6)); });
    check_refusal({"sort: ", "overlaps keys"}, [&] { sort(x.q, x.keys, x.keys.flip(0)); });
    check_refusal({"sort: ", "overlaps keys"}, [&] {
      sort(x.q, x.keys.slice(0, 0, 1).broadcast_to({4, 6}), x.keys);
    });
    check_refusal({"argsort: ", "overlaps keys"}, [&] { argsort(x.q, x.values, x.values); });
    check_refusal({"sort_with_indices: ", "overlaps keys_out"},
                  [&] { sort_with_indices(x.q, x.values, x.values_out, x.values_out); });
    const array<int> both(x.q, {3}), other(x.q, {3});
    check_refusal({"sort_by_key: ", "keys_out", "several inputs"},
                  [&] { sort_by_key(x.q, both, both, both, other); });
    check_refusal({"sort_by_key: ", "values_out", "several inputs"},
                  [&] { sort_by_key(x.q, both, both, other, both); });
    check_refusal({"top_k_by_key: ", "keys_out", "several inputs"},
                  [&] { top_k_by_key(x.q, both, both, both, other); });
    check_refusal({"sort_by_key: ", "overlaps values"},
                  [&] { sort_by_key(x.q, x.keys, x.keys_out, x.keys_out, x.keys); });
  });
}

TEST_CASE("sort: int32 indices number a lane of 2^31 keys and no more") {
  record(known_devices().front().profile, [](const queue& q) {
    constexpr i64 most = i64{1} << 31;
    const array<std::uint8_t> keys(q, {most + 1});
    const array<int> order(q, {most + 1});
    check_refusal({"argsort: ", "int32", "2147483649"}, [&] { argsort(q, keys, order); });
    CHECK_NOTHROW(argsort(q, keys.slice(0, 0, most), order.slice(0, 0, most)));
  });
}

TEST_CASE("sort: an empty array launches nothing") {
  for (const dims& shape : {dims{0, 5}, dims{3, 0}}) {
    for (const sort_call call : sort_calls) {
      const sort_case c{.call = call, .shape = shape};
      on_each_device([&](const target& on) { check_sort(on, c); });
      CHECK(record(known_devices().front().profile, [&](const queue& q) {
              plan_sort_case(q, c);
            }).launches.empty());
    }
  }
}

}  // namespace lanesort::test
