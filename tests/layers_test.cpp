// The layers compose: helpers within one kernel, and planners within one plan.

#include <numeric>

#include "common/elementwise/extra_operand.hpp"
#include "common/runtime/execute.hpp"
#include "common/select/top_k.hpp"
#include "common/sort/sort.hpp"
#include "tests/every_helper.hpp"
#include "tests/support/guarded.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/targets.hpp"

namespace lanesort::test {
namespace {

using namespace detail;

constexpr i64 lane = 2 * i64{WARP};

// The operands have one shape, and their last axis is the lane.
std::vector<helper_results> run_every_helper(const queue& q, const std::vector<guarded_view>& operands,
                                             const searched_keys& keys) {
  const any_view& first = operands[0].view();
  const array<std::byte> searched(q, {sizeof keys});
  upload(q, &keys, any_view(searched));
  std::vector<helper_results> results(static_cast<std::size_t>(first.size()));
  const array<std::byte> out(q, {results.size() * sizeof(helper_results)});
  const axis_set last = axis_set().set(static_cast<std::size_t>(first.rank() - 1));
  execute(checked_call(q, {}, {}), [&](plan& launches) {
    every_helper_arguments arguments{};
    std::array<region, ALL_OPERANDS> at;
    operand_strides strides{};
    for (std::size_t k = 0; k < MAX_OPERANDS; ++k) {
      strides[k] = &operands[k].view().strides();
      at[k] = region_of(operands[k].view());
      const placed_operand extra =
          plan_extra_operand(launches, first, operands[MAX_OPERANDS + k].view(), last);
      arguments.extra[k] = extra.strides;
      at[MAX_OPERANDS + k] = extra.memory;
    }
    arguments.shape = collapse(first.shape(), strides, last);
    launches.add(
        every_helper_kernel, {}, {lane_count(arguments.shape), lane}, arguments,
        {at[0], at[1], at[2], at[3], at[4], at[5], at[6], at[7], region_of(searched), region_of(out)});
  });
  download(q, any_view(out), results.data());
  return results;
}

}  // namespace

TEST_CASE(
    "layers: one kernel has every helper, scans three types, searches two widths and reads eight operands" *
    doctest::test_suite("races")) {
  on_each_device([](const target& on) {
    for (const dims& shape : {dims{3, lane}, dims{2, 3, 2, lane}}) {
      random_source random(static_cast<u64>(shape.size()));
      std::vector<host_array> data;
      std::vector<guarded_view> operands;
      for (u64 k = 0; k < ALL_OPERANDS; ++k) {
        data.push_back(make_data(dtype::uint32, shape, distribution::uniform, k));
        for (i64 i = 0; k == 0 && i < data[0].size(); ++i) data[0].set_bits(i, static_cast<u64>(i));
        operands.emplace_back(on.q, data[k], random_placement(shape, random));
      }
      const auto narrow = [&](i64 i) { return static_cast<u32>(data[1].bits(i)); };
      const auto wide = [&](i64 i) { return data[2].bits(i) << 32 | data[3].bits(i); };
      searched_keys keys{};
      for (i64 i = 0; i < SEARCHED_KEYS; ++i) keys.narrow[i] = narrow(i / 2), keys.wide[i] = wide(i / 2);
      std::ranges::sort(keys.narrow);
      std::ranges::sort(keys.wide);

      helper_results wanted{};
      for (i64 i = 0; const helper_results& got : run_every_helper(on.q, operands, keys)) {
        CAPTURE(i);
        if (i % lane == 0) wanted = {};
        for (std::size_t k = 0; k < data.size(); ++k) CHECK(got.operands[k] == data[k].bits(i));
        CHECK(got.narrow_sum == wanted.narrow_sum);
        CHECK(got.wide_sum == wanted.wide_sum);
        CHECK(got.float_sum == wanted.float_sum);  // Whole numbers add exactly, in any order.
        CHECK(got.narrow_below == std::ranges::lower_bound(keys.narrow, narrow(i)) - keys.narrow);
        CHECK(got.wide_up_to == std::ranges::upper_bound(keys.wide, wide(i)) - keys.wide);
        wanted.narrow_sum += narrow(i);
        wanted.wide_sum += wide(i);
        wanted.float_sum += i % lane == WARP - 1 ? 1e30F : static_cast<float>(narrow(i) % 1000);
        ++i;
      }
    }
  });
}

TEST_CASE("layers: one plan runs two sorts and a top-k in the scratch of the largest") {
  on_affordable_rows([](const target& on) {
    const i64 length = on.q.device().is_gpu() && on.profile.row != tuning_row::miniature ? 200000 : 6000;
    const host_array floats = make_data(dtype::float32, {length}, distribution::special, 1);
    const host_array columns = make_data(dtype::float32, {length / 4, 8}, distribution::special, 2);
    const queue q = with_profile(on, on.profile).q;
    const device_array x = to_device(q, floats), table = to_device(q, columns);
    const array<i64> order(q, floats.shape()), of_columns(q, columns.shape()), best(q, {length / 2});
    const std::vector<std::function<void(plan&)>> steps{
        [&](plan& out) {
          plan_sort(out, {&x.elements, nullptr, nullptr, &order}, {});
        },
        [&](plan& out) {
          plan_sort(out, {&table.elements, nullptr, nullptr, &of_columns}, {.axis = 0});
        },
        [&](plan& out) {
          plan_top_k(out, {&x.elements, nullptr, nullptr, &best}, {.largest = false});
        }};
    const auto all_steps = [&](const queue& where) {
      execute(checked_call(where, {}, {}), [&](plan& out) {
        for (const auto& step : steps) step(out);
      });
    };

    std::size_t largest = 0;
    for (const auto& step : steps) {
      const std::size_t alone = prepare(q, [&](queue& dry) { execute(checked_call(dry, {}, {}), step); });
      CHECK(alone > 0);
      largest = std::max(largest, alone);
    }
    CHECK(prepare(q, all_steps) == largest);
    const guarded_view scratch(q, dtype::bytes1, {largest}, {{1}, 5});
    q.set_scratch(view<std::byte>(scratch.view()));
    all_steps(q);
    scratch.read();
    check_same("the first sort", to_host(q, order), reference_order(floats, {}));
    check_same("the second sort", to_host(q, of_columns), reference_order(columns, {.axis = 0}));
    check_same("the top-k", to_host(q, best), first_along(reference_order(floats, {}), 0, length / 2));
  });
}

}  // namespace lanesort::test
