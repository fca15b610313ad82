#include "benchmarks/random/draw.hpp"

#include <bit>
#include <numeric>

#include "benchmarks/random/dice.hpp"
#include "benchmarks/random/steps.hpp"

namespace lanesort::bench {
namespace {

using i64 = std::int64_t;

i64 power_of_two_within(i64 extent) {
  return static_cast<i64>(std::bit_floor(static_cast<std::uint64_t>(extent)));
}

// Users' extents are often round, and kernels often have a faster path for those.
i64 draw_extent(dice& roll, i64 least, i64 most) {
  const i64 extent = roll.log_uniform(least, std::max(least, most));
  return roll.chance(0.25) ? std::max(least, power_of_two_within(extent)) : extent;
}

// Extents in random order, whose product is near `size` and no greater.
std::vector<i64> split(dice& roll, i64 size, i64 rank) {
  std::vector<i64> extents;
  for (i64 left = rank; left > 0; --left) {
    // The bound gives each axis the same share of the logarithm on average.
    const auto most = static_cast<i64>(std::pow(static_cast<double>(size), 2 / static_cast<double>(left)));
    const i64 extent = left == 1 ? size : draw_extent(roll, 1, std::min(size, most));
    extents.insert(extents.begin() + roll.uniform(0, std::ssize(extents)), extent);
    size /= extent;
  }
  return extents;
}

void draw_lanes(dice& roll, problem& task, i64 size, i64 shortest) {
  const i64 rank = roll.one_of({1, 2, 2, 2, 3, 3, 4});
  const i64 length = rank == 1 ? size : draw_extent(roll, shortest, size);
  std::vector<i64> extents = split(roll, size / length, rank - 1);
  task.axis = static_cast<int>(roll.chance(0.3) ? rank - 1 : roll.uniform(0, rank - 1));
  extents.insert(extents.begin() + task.axis, length);
  task.shape = extents;
}

// A batch of sequences, images or volumes.
void draw_batch(dice& roll, problem& task, i64 size) {
  const i64 groups = roll.one_of({1, 2, 4, 8, 16, 32, 32, 32});
  const i64 channels = groups * draw_extent(roll, 1, 64);
  const i64 rank = roll.one_of({1, 2, 2, 2, 3});
  const i64 room = std::max<i64>(1, size / channels);
  const i64 positions = roll.log_uniform(std::min<i64>(4, room), room);
  const auto side = static_cast<i64>(std::pow(static_cast<double>(positions), 1 / static_cast<double>(rank)));
  std::vector<i64> extents = roll.chance(0.6) ? std::vector<i64>(static_cast<std::size_t>(rank), side)
                                              : split(roll, positions, rank);
  const i64 samples = std::max<i64>(1, room / element_count(extents));
  const bool channels_last = roll.chance(0.3);
  extents.insert(channels_last ? extents.end() : extents.begin(), channels);
  extents.insert(extents.begin(), samples);
  task.shape = extents;
  task.axis = task.shape.size() - 1;
  task.settings = {{"groups", groups}, {"channels_last", channels_last}, {"silu", roll.chance(0.25)}};
}

void draw_shape(dice& roll, problem& task, const random_choices& choices) {
  do {
    const i64 size = roll.log_uniform(choices.least_elements, choices.most_elements);
    if (task.operation == "group_norm") {
      draw_batch(roll, task, size);
    } else if (task.operation == "add") {
      task.shape = split(roll, size, roll.one_of({1, 2, 2, 3, 3, 4, 4, 5}));
      task.axis = task.shape.size() - 1;
    } else {
      draw_lanes(roll, task, size, task.operation == "sum" ? 1 : 2);
    }
  } while (element_count(task.shape) < choices.least_elements ||
           element_count(task.shape) > choices.most_elements);
}

// Moves the lane's length to just below the plan's greatest step within an octave. Plans that take no scratch
// show no steps, so those get a power of two, which is where their kernels change.
void move_below_step(dice& roll, const queue& q, problem& task, const random_choices& choices) {
  i64& length = task.shape[task.axis];
  const i64 lanes = element_count(task.shape) / length;
  const i64 k = task.settings.contains("k") ? task.settings.at("k") : 1;
  const i64 least = std::max({length / 2, (choices.least_elements + lanes - 1) / lanes, k});
  const i64 most = std::min(2 * least, choices.most_elements / lanes);
  const i64 last = last_length_before_step(q, task, least, most).value_or(power_of_two_within(most));
  length = std::max(least, last - (roll.chance(0.5) ? 0 : roll.uniform(0, last / 50)));
}

// A view as slicing, permuting and broadcasting a dense array make it.
layout draw_layout(dice& roll, const dims& shape, bool broadcasts) {
  const int rank = shape.size();
  std::vector<int> order(static_cast<std::size_t>(rank));  // from the densest axis on
  std::iota(order.rbegin(), order.rend(), 0);
  const bool plain = roll.chance(0.4);
  if (!plain && roll.chance(0.6)) {
    for (i64 i = 1; i < rank; ++i) std::iter_swap(order.begin() + i, order.begin() + roll.uniform(0, i));
  }
  const i64 sliced_axis = !plain && roll.chance(0.5) ? roll.uniform(0, rank - 1) : -1;
  const bool stepped = roll.chance(0.6);
  const i64 repeated_axes = broadcasts ? roll.uniform(1, (1 << rank) - 1) : 0;

  layout place{shape, !plain && roll.chance(0.4) ? 2 * roll.uniform(0, 7) + 1 : 0};
  i64 stride = 1;
  for (const int axis : order) {
    place.strides[axis] = 0;
    if ((repeated_axes >> axis & 1) != 0) continue;
    if (axis == sliced_axis && stepped) stride *= roll.uniform(2, 3);
    place.strides[axis] = stride;
    const bool cropped = axis == sliced_axis && !stepped;
    stride *= shape[axis] + (cropped ? roll.uniform(1, std::min<i64>(shape[axis], 16)) : 0);
  }
  return place;
}

void draw_layouts(dice& roll, problem& task) {
  const bool adds = task.operation == "add";
  const layout first = draw_layout(roll, task.shape, adds && roll.chance(0.1));
  if (adds) {
    task.layouts = {first, draw_layout(roll, task.shape, roll.chance(0.4))};
  } else if (first.offset != 0 || first.strides != dense_strides(task.shape)) {
    task.layouts = {first};
  }
}

// PyTorch has no kernels for unsigned types of over 8 bits, and lanesort sums and normalises only floats.
dtype draw_type(dice& roll, bool floats_only) {
  using enum dtype;
  if (floats_only || roll.chance(0.55))
    return roll.one_of({float32, float32, float32, float16, bfloat16, float64});
  return roll.one_of({int32, int32, int32, int64, int64, int16, int8, uint8});
}

// The speed of arithmetic does not depend on the data, so it gets finite numbers that its checks can judge.
// Those of sums are centred, or long sums of 16-bit floats would all be infinite.
std::string draw_distribution(dice& roll, const std::string& family_name, const random_choices& choices) {
  if (family_name == "sum") return roll.one_of({"random", "clipped", "quantized", "noisy_sine"});
  if (family_name == "add") return roll.one_of({"random", "uniform", "relu", "some_zeros"});
  if (family_name == "group_norm") return roll.one_of({"random", "uniform", "relu", "image", "noisy_sine"});
  return choices.distributions.begin()[roll.uniform(0, std::ssize(choices.distributions) - 1)];
}

}  // namespace

named_case draw_case(const queue& q, const random_choices& choices, const std::string& family_name,
                     std::uint32_t number) {
  std::vector<std::uint32_t> seeds{choices.seed, number};
  seeds.insert(seeds.end(), family_name.begin(), family_name.end());
  dice roll(std::seed_seq(seeds.begin(), seeds.end()));

  problem task{family_name};
  if (family_name == "sort") {
    task.operation =
        roll.one_of({"sort", "argsort", "sort_with_indices", "sort_with_indices", "sort_by_key"});
  }
  task.type = draw_type(roll, family_name == "sum" || family_name == "group_norm");
  task.distribution = draw_distribution(roll, family_name, choices);
  draw_shape(roll, task, choices);
  task.settings["seed"] = roll.uniform(1, 99999);
  if (task.operation == "sort" || task.operation == "sort_by_key") task.settings["torch"] = 1;
  if (task.operation == "top_k") {
    const i64 length = task.shape[task.axis];
    task.settings["k"] = draw_extent(roll, 1, roll.chance(0.2) ? length : std::min<i64>(length, 10000));
  }
  const bool has_lanes = family_name != "add" && family_name != "group_norm";
  if (has_lanes && roll.chance(1.0 / 3)) move_below_step(roll, q, task, choices);
  draw_layouts(roll, task);
  return {
      task.operation + "/" + short_name(task.type) + "/" + short_name(task.shape) + "/" + task.distribution,
      task};
}

}  // namespace lanesort::bench
