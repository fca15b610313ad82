#include "tests/support/operations.hpp"

#include <lanesort/opencl.hpp>

#include "tests/support/sampling.hpp"
#include "tests/support/scan_reference.hpp"
#include "tests/support/segments.hpp"
#include "tests/support/tables.hpp"
#include "tests/transform_functors.hpp"

namespace lanesort::test {
namespace {

using views = std::vector<any_view>;
using operands = std::vector<operand>;

constexpr i64 lanes = 2;

// Operands of these types, all of one shape.
auto rows_of(const std::vector<dtype>& types) {
  return [types](i64 length) {
    operands all;
    for (const dtype type : types) all.push_back({type, {lanes, length}});
    return all;
  };
}

void add_sorts(std::vector<operation>& all) {
  for (const auto& [name, algorithm] : {std::pair{"", sort_algorithm::automatic},
                                        {"bitonic ", sort_algorithm::bitonic},
                                        {"radix ", sort_algorithm::radix}}) {
    const sort_options options{.algorithm = algorithm};
    all.push_back({name + std::string("sort"), rows_of({dtype::float32, dtype::float32}),
                   [=](const queue& q, const views& x) { sort(q, x[0], x[1], options); }});
    all.push_back({name + std::string("sort_by_key in place"), rows_of({dtype::float32, dtype::int32}),
                   [=](const queue& q, const views& x) { sort_by_key(q, x[0], x[1], x[0], x[1], options); }});
  }
  all.push_back({"sort of narrow keys in place", rows_of({dtype::uint8}),
                 [](const queue& q, const views& x) { sort(q, x[0], x[0]); }});
  const auto short_rows = [](i64 length) { return operands(2, {dtype::float32, {length, 30}}); };
  all.push_back(
      {"sort of many short rows", short_rows, [](const queue& q, const views& x) { sort(q, x[0], x[1]); }});
  const auto one_lane = [](i64 length) { return operands(4, {dtype::int32, {length}}); };
  all.push_back({"radix sort_by_key of one lane", one_lane, [](const queue& q, const views& x) {
                   sort_by_key(q, x[0], x[1], x[2], x[3], {.algorithm = sort_algorithm::radix});
                 }});
  all.push_back({"argsort", rows_of({dtype::float32, dtype::int64}),
                 [](const queue& q, const views& x) { argsort(q, x[0], x[1].flip(1)); }});
  const auto columns = [](i64 length) {
    return operands{
        {dtype::float32, {length, 8}}, {dtype::float32, {length, 8}}, {dtype::int64, {length, 8}}};
  };
  all.push_back({"sort_with_indices of columns", columns, [](const queue& q, const views& x) {
                   sort_with_indices(q, x[0], x[1], x[2], {.axis = 0});
                 }});
}

// Offsets, keys and one more array. New data brings new segments, from empty ones to one of most of the keys.
auto segments_with(dtype third) {
  return [=](i64 length) {
    const i64 bounds = 502 + length / 8;
    const auto offsets = [=](u64 seed) {
      random_source random(seed);
      std::vector<int> cuts(static_cast<std::size_t>(bounds));
      for (int& cut : cuts) cut = static_cast<int>(random.between(0, length) >> random.between(0, 8));
      std::sort(cuts.begin(), cuts.end());
      if (seed % 2 == 0) std::fill(cuts.begin() + bounds / 2, cuts.end(), static_cast<int>(length));
      if (seed % 2 == 0) cuts[100] = 0;  // a descent
      return host_array(cuts, {bounds});
    };
    return operands{{dtype::int32, {bounds}, offsets}, {dtype::float32, {length}}, {third, {length}}};
  };
}

void add_segmented_sorts(std::vector<operation>& all) {
  all.push_back({"segmented_sort", segments_with(dtype::float32),
                 [](const queue& q, const views& x) { segmented_sort(q, x[1], x[0], x[2]); }});
  all.push_back(
      {"segmented_sort_by_key in place", segments_with(dtype::int32),
       [](const queue& q, const views& x) { segmented_sort_by_key(q, x[1], x[2], x[0], x[1], x[2]); }});
}

// The keys, and then outputs of these types for the first k, or for the whole of a shorter lane.
auto selection_of(i64 k, const std::vector<dtype>& outputs) {
  return [=](i64 length) {
    operands all{{dtype::float32, {lanes, length}}};
    for (const dtype type : outputs) all.push_back({type, {lanes, std::min(k, length)}});
    return all;
  };
}

void add_selections(std::vector<operation>& all) {
  for (const i64 k : {1, 8, 300, 5000}) {
    all.push_back({"top_k of " + std::to_string(k), selection_of(k, {dtype::float32, dtype::int32}),
                   [](const queue& q, const views& x) { top_k(q, x[0], x[1], x[2]); }});
  }
  all.push_back({"arg_top_k", selection_of(20, {dtype::int64}),
                 [](const queue& q, const views& x) { arg_top_k(q, x[0], x[1]); }});
  const auto with_values_and_lengths = [](i64 length) {
    operands x = selection_of(8, {dtype::float32, dtype::int32})(length);
    x.push_back({dtype::int32, {lanes, length}});
    x.push_back({dtype::int32, {lanes, 1}, [=](u64 seed) {
                   const auto some = static_cast<int>(random_source(seed).between(0, length));
                   return host_array(std::vector{some, some / 100}, {lanes, 1});
                 }});
    return x;
  };
  all.push_back({"top_k_by_key with lengths", with_values_and_lengths, [](const queue& q, const views& x) {
                   top_k_by_key(q, x[0], x[3], x[1], x[2], {.lengths = x[4]});
                 }});
  const auto whole_lanes = [=](i64 length) {
    const operands x = with_values_and_lengths(length);
    return operands{x[0], x[3], x[4]};
  };
  all.push_back({"top_k_by_key in place", whole_lanes, [](const queue& q, const views& x) {
                   top_k_by_key(q, x[0], x[1], x[0], x[1], {.lengths = x[2]});
                 }});
}

void add_segments_and_masks(std::vector<operation>& all) {
  constexpr dtype real = dtype::float32;
  const auto mask = [](const dims& shape) {
    return operand{dtype::boolean, shape, [=](u64 seed) {
                     random_source random(seed);
                     return random_mask(random, shape);
                   }};
  };
  const auto points = [](i64 length) {
    const operand offsets = segments_with(real)(length)[0];
    return operands{offsets, {real, {length, 3}}, {real, {offsets.shape[0] - 1, 3}}};
  };
  all.push_back({"segmented_reduce", points,
                 [](const queue& q, const views& x) { segmented_reduce(q, x[1], x[0], x[2]); }});

  // The large k gets one segment, which ends at the last offset.
  for (const i64 k : {3, 70000}) {
    const i64 step = k == 3 ? 1 : 250;
    const auto lists = [=](i64 length) {
      const operand offsets = segments_with(real)(length)[0];
      const dims slots{k == 3 ? offsets.shape[0] - 1 : 1, k == 3 ? k : std::min(k, length)};
      return operands{offsets, {real, {length}}, mask({length}), {real, slots}, {dtype::int64, slots}};
    };
    all.push_back({"segmented_top_k of " + std::to_string(k), lists, [=](const queue& q, const views& x) {
                     segmented_top_k(q, x[1], x[0].slice(0, -1 - step * x[3].shape()[0], x[0].size(), step),
                                     x[3], x[4], {.valid = x[2]});
                   }});
  }
  all.push_back(
      {"compact",
       [=](i64 length) {
         return operands{{real, {length}}, mask({length}), {real, {length / 2 + 1}}, {dtype::int64, {1}}};
       },
       [](const queue& q, const views& x) { compact(q, x[0], x[1], x[2], x[3]); }});
  const auto masked_lanes = [=](i64 length) {
    operands x = selection_of(8, {real, dtype::int32})(length);
    x.push_back(mask({length}));
    return x;
  };
  all.push_back({"top_k with a mask", masked_lanes,
                 [](const queue& q, const views& x) { top_k(q, x[0], x[1], x[2], {.valid = x[3]}); }});
  all.push_back({"sum of integers",
                 [](i64 length) {
                   return operands{{dtype::int64, {lanes, length}}, {dtype::int64, {lanes, 1}}};
                 },
                 [](const queue& q, const views& x) { sum(q, x[0], x[1]); }});
}

// One count on the device, which new data moves between half and all of the rows.
operand count_of_rows(i64 length) {
  return {dtype::int32, {1}, [=](u64 seed) {
            return host_array(std::vector{static_cast<int>(random_source(seed).between(length / 2, length))},
                              {1});
          }};
}

// New data brings few distinct keys or many.
operand repeated_keys(dtype type, i64 length) {
  return {type, {length}, [=](u64 seed) { return among_few(type, length, seed % 2 != 0 ? 20 : 500, seed); }};
}

void add_tables(std::vector<operation>& all) {
  const auto counted_pairs = [](i64 length) {
    return operands{{dtype::float32, {length, 3}}, {dtype::int32, {length, 3}}, count_of_rows(length)};
  };
  all.push_back({"sort_by_key with lengths", counted_pairs, [](const queue& q, const views& x) {
                   sort_by_key(q, x[0], x[1], x[0], x[1], {.axis = all_axes, .lengths = x[2]});
                 }});
  all.push_back({"radix sort_by_key with lengths", counted_pairs, [](const queue& q, const views& x) {
                   const any_view keys = x[0].transpose(0, 1), values = x[1].transpose(0, 1);
                   sort_by_key(q, keys, values, keys, values,
                               {.axis = all_axes, .algorithm = sort_algorithm::radix, .lengths = x[2]});
                 }});
  for (const i64 limit : {i64{10}, i64{1} << 40}) {
    const auto table = [=](i64 length) {
      const i64 rows = length - length / 4;
      return operands{repeated_keys(dtype::int64, rows),
                      repeated_keys(dtype::float32, rows),
                      count_of_rows(rows),
                      {dtype::int32, {std::min(limit, rows)}}};
    };
    all.push_back(
        {limit == 10 ? "order_by with a limit" : "order_by", table, [](const queue& q, const views& x) {
           order_by(q, {{x[0]}, {x[1], true}}, x[3], {x[2]});
         }});
  }
  all.push_back({"order_by of two columns that fit one key",
                 [](i64 length) {
                   const i64 rows = length - length / 4;
                   return operands{repeated_keys(dtype::int16, rows),
                                   repeated_keys(dtype::float32, rows),
                                   count_of_rows(rows),
                                   {dtype::int32, {rows}}};
                 },
                 [](const queue& q, const views& x) {
                   order_by(q, {{x[0]}, {x[1], true}}, x[3], {x[2]});
                 }});
  const auto groups = [](i64 length) {
    return operands{repeated_keys(dtype::float32, length),
                    {dtype::float32, {length}},
                    {dtype::int64, {1}},
                    {dtype::int64, {length}}};
  };
  all.push_back({"unique with counts", groups,
                 [](const queue& q, const views& x) { unique(q, x[0], x[1], x[2], {.counts_out = x[3]}); }});
  all.push_back({"unique with the inverse", groups,
                 [](const queue& q, const views& x) { unique(q, x[0], x[1], x[2], {.inverse_out = x[3]}); }});
}

void add_order_statistics(std::vector<operation>& all) {
  const auto with_ranks = [](i64 length) {
    operands x = selection_of(1, {dtype::float32, dtype::int64})(length);
    x.push_back({dtype::int32, {lanes, 1}, [=](u64 seed) {
                   const auto some = static_cast<int>(random_source(seed).between(0, length));
                   return host_array(std::vector{some, some / 100}, {lanes, 1});
                 }});
    return x;
  };
  all.push_back({"kth_value", with_ranks,
                 [](const queue& q, const views& x) { kth_value(q, x[0], x[3], x[1], x[2]); }});
  // The quantiles are 1, 1/2, 1/3 and so on. Stretched lanes reach the kernels that only long ones take.
  for (const int count : {3, 40}) {
    std::vector<double> quantiles;
    for (int i = 1; i <= count; ++i) quantiles.push_back(1.0 / i);
    const auto stretched = [=](i64 length) {
      const i64 keys = count == 3 ? std::min(4 * length, i64{1} << 31) : length;
      return operands{{dtype::float32, {lanes, keys}}, {dtype::float32, {lanes, count}}};
    };
    all.push_back({std::to_string(count) + " quantiles", stretched,
                   [=](const queue& q, const views& x) { quantile(q, x[0], quantiles, x[1]); }});
  }
}

// A recording queue passes for an OpenCL one, so it plans the expression where a CUDA queue runs the functor.
void add_transform(std::vector<operation>& all) {
  all.push_back({"transform", rows_of({dtype::float16, dtype::float16}), [](const queue& q, const views& x) {
                   if constexpr (LANESORT_WITH_CUDA) {
                     if (q.device().backend() == backend::cuda) return scale_on_cuda(q, 1.5F, x[0], x[1]);
                   }
                   transform(q, "a * 1.5f", x[0], x[1]);
                 }});
}

void add_arithmetic(std::vector<operation>& all) {
  constexpr dtype real = dtype::float32;
  all.push_back({"divide by a column", rows_of({real, real, real}),
                 [](const queue& q, const views& x) { divide(q, x[0], x[1].slice(1, 0, 1), x[2]); }});
  all.push_back({"subtract from a number", rows_of({dtype::int64}),
                 [](const queue& q, const views& x) { subtract(q, -3, x[0], x[0]); }});
  // Periods of 2 and 3 have no split in common, so this passes through its output.
  all.push_back(
      {"add of two tiles",
       [](i64 length) {
         return operands{{dtype::int32, {length, 2}}, {dtype::int32, {3}}, {dtype::int32, {length, 6}}};
       },
       [](const queue& q, const views& x) { add(q, x[0], x[1], x[2], {.tile = true}); }});
  all.push_back(
      {"sigmoid in place", rows_of({real}), [](const queue& q, const views& x) { sigmoid(q, x[0], x[0]); }});
  all.push_back({"sum of rows",
                 [](i64 length) {
                   return operands{{real, {lanes, length}}, {real, {lanes, 1}}};
                 },
                 [](const queue& q, const views& x) { sum(q, x[0], x[1]); }});
  all.push_back({"sum of columns",
                 [](i64 length) {
                   return operands{{real, {length, 8}}, {real, {1, 8}}};
                 },
                 [](const queue& q, const views& x) { sum(q, x[0], x[1], {.axis = 0}); }});
  for (const int channel_axis : {1, 2}) {
    const auto image = [=](i64 length) {
      const dims shape = channel_axis == 1 ? dims{1, 8, length} : dims{1, length, 8};
      return operands{{real, shape}, {real, {8}}, {real, {8}}, {real, shape}};
    };
    all.push_back({"group_norm with channel axis " + std::to_string(channel_axis), image,
                   [=](const queue& q, const views& x) {
                     group_norm(q, x[0], x[1], x[2], x[3], {.groups = 2, .channel_axis = channel_axis});
                   }});
  }
  all.push_back(
      {"group_norm into another layout",
       [](i64 length) {
         return operands{{real, {1, 4, length}}, {real, {1, length, 4}}};
       },
       [](const queue& q, const views& x) { group_norm(q, x[0], x[1].transpose(1, 2), {.groups = 2}); }});
}

operand sorted_floats(i64 length) {
  return {dtype::float32, {length}, [=](u64 seed) {
            return sorted_along(make_data(dtype::float32, {length}, distribution::uniform, seed));
          }};
}

void add_scans_and_searches(std::vector<operation>& all) {
  constexpr dtype real = dtype::float32;
  const auto rows_and_indices = [](i64 length) {
    const auto indices = [=](u64 seed) {
      host_array drawn(dtype::int32, {length, 1});
      random_source random(seed);
      for (i64 i = 0; i < length; ++i) drawn.set_bits(i, static_cast<u64>(random.between(-1, length)));
      return drawn;
    };
    return operands{{real, {length, 4}}, {dtype::int32, {length, 1}, indices}, {real, {length, 4}}};
  };
  all.push_back({"gather of rows", rows_and_indices,
                 [](const queue& q, const views& x) { gather(q, x[0], x[1], x[2], {.axis = 0}); }});
  // The longer lane has a chain of two levels on the miniature row.
  all.push_back({"cumsum in place",
                 [](i64 length) {
                   return operands{{real, {length + 1000}}};
                 },
                 [](const queue& q, const views& x) { cumsum(q, x[0], x[0]); }});
  all.push_back({"cumsum of columns",
                 [](i64 length) {
                   return operands{{dtype::int16, {length, 8}}, {dtype::int64, {length, 8}}};
                 },
                 [](const queue& q, const views& x) { cumsum(q, x[0], x[1], {.axis = 0}); }});
  all.push_back({"searchsorted",
                 [](i64 length) {
                   return operands{sorted_floats(length), {real, {3 * length}}, {dtype::int64, {3 * length}}};
                 },
                 [](const queue& q, const views& x) { searchsorted(q, x[0], x[1], x[2]); }});
  all.push_back(
      {"merge_by_key",
       [](i64 length) {
         const operand values{dtype::int32, {length}};
         return operands{sorted_floats(length), values,
                         sorted_floats(length), values,
                         {real, {2 * length}},  {dtype::int32, {2 * length}}};
       },
       [](const queue& q, const views& x) { merge_by_key(q, x[0], x[1], x[2], x[3], x[4], x[5]); }});
}

}  // namespace

const std::vector<operation>& all_operations() {
  static const std::vector<operation> list = [] {
    std::vector<operation> all{{"copy", rows_of({dtype::int16, dtype::int16}),
                                [](const queue& q, const views& x) { copy(q, x[0].flip(1), x[1]); }}};
    add_sorts(all);
    add_segmented_sorts(all);
    add_selections(all);
    add_segments_and_masks(all);
    add_tables(all);
    add_order_statistics(all);
    add_arithmetic(all);
    add_scans_and_searches(all);
    add_sampling(all);
    add_transform(all);
    return all;
  }();
  return list;
}

}  // namespace lanesort::test
