// `order_by`, `unique`, and a sort whose length is on the device. All take one axis.
// Settings: index_bytes (4). Of order_by, whose last column has the problem's type and distribution: first
// and second, the numbers of ids in the columns before it (100 and none), and limit. Of unique: consecutive
// (0), and inverse (0), which takes the place of the counts. Of sort_prefix: length (a quarter) and bits.

#include <bit>

#include "benchmarks/trial.hpp"

namespace lanesort::bench {
namespace {

dtype index_type(const trial& t) { return t.setting("index_bytes", 4) == 8 ? dtype::int64 : dtype::int32; }

i64 rows_of(const trial& t) {
  if (t.task.shape.size() != 1) throw std::invalid_argument(t.task.operation + " takes one axis");
  return t.task.shape[0];
}

// CUB gets the packed keys for nothing, and is told how many of their bits count.
void time_packed_sort([[maybe_unused]] trial& t, [[maybe_unused]] const any_view& ids,
                      [[maybe_unused]] const any_view& last) {
#if LANESORT_WITH_CUDA
  if (!t.wants("cub")) return;
  const sort_operands pairs{t.spare(ids.shape(), dtype::uint64), t.spare(ids.shape(), dtype::int32),
                            t.spare(ids.shape(), dtype::uint64), t.spare(ids.shape(), dtype::int32)};
  t.on.launch("pack_columns", ids.size(), {type_code(last.dtype())}, {ids, last, pairs.keys});
  t.fill(pairs.values, "positions");
  const auto id_bits = static_cast<int>(std::bit_width(static_cast<u64>(t.setting("first", 100) - 1)));
  t.time_peer("cub", cub_radix_sort(t.q, pairs, 32 + id_bits));
#endif
}

void run_order_by(trial& t) {
  const i64 rows = rows_of(t), limit = std::min(t.setting("limit", rows), rows);
  const dtype id_type = size_of(t.task.type) == 8 ? dtype::int64 : dtype::int32;
  std::vector<column> columns;
  for (const i64 ids : {t.setting("first", 100), t.setting("second", 0)}) {
    if (ids != 0) columns.push_back({t.input({rows}, id_type, "ids" + std::to_string(ids))});
  }
  columns.push_back({t.input()});
  const any_view order = t.output({limit}, index_type(t));
  t.time([&](const queue& q) { order_by(q, columns, order); });

  std::array<any_view, 3> keys;
  for (std::size_t c = 0; c < columns.size(); ++c) keys.at(c) = columns[c].keys;
  const auto total = [&](i64 count, bool counts) {
    const job_numbers numbers{type_code(keys[0].dtype()),
                              type_code(keys[1].dtype()),
                              type_code(keys[2].dtype()),
                              type_code(order.dtype()),
                              rows,
                              limit,
                              counts};
    return static_cast<i64>(t.on.sum("check_order_by", count, numbers, {keys[0], keys[1], keys[2], order}));
  };
  t.check([&] { return total(limit, false) == 0 && total(rows, true) == limit; });

  std::string code = "order = torch.argsort(x" + std::to_string(columns.size() - 1) + ", stable=True)";
  for (std::size_t c = columns.size() - 1; c-- > 0;)
    code += "; order = order[torch.argsort(x" + std::to_string(c) + "[order], stable=True)]";
  t.time_torch(code);
  if (columns.size() == 2 && size_of(t.task.type) == 4 && limit == rows)
    time_packed_sort(t, keys[0], keys[1]);
}

void run_unique(trial& t) {
  const dims shape{rows_of(t)};
  const bool consecutive = t.setting("consecutive", 0) != 0, has_inverse = t.setting("inverse", 0) != 0;
  const any_view keys = t.input();
  const any_view distinct = t.output(shape, t.task.type), numbers = t.output(shape, index_type(t));
  const any_view count = t.output({1}, index_type(t));
  unique_outputs outputs;
  (has_inverse ? outputs.inverse_out : outputs.counts_out) = numbers;
  t.time([&](const queue& q) { unique(q, keys, distinct, count, outputs, {consecutive}); });

  const i64 found =
      count.dtype() == dtype::int64 ? download(t.q, view<i64>(count))[0] : download(t.q, view<int>(count))[0];
  t.result.note = std::to_string(found) + " distinct";
  t.result.bytes -=
      (keys.size() - found) * (size_of(t.task.type) + (has_inverse ? 0 : size_of(numbers.dtype())));
  const auto total = [&](i64 which, i64 terms) {
    return t.on.sum("check_unique", terms,
                    {type_code(t.task.type), type_code(numbers.dtype()), which, found, consecutive},
                    {keys, distinct, numbers, numbers});
  };
  t.check([&] {
    if (found < 1 || found > keys.size() || total(SUM_OF_DISORDERS, found) != 0) return false;
    if (consecutive && total(SUM_OF_HEADS, keys.size()) != static_cast<u64>(found)) return false;
    return has_inverse ? total(SUM_OF_WRONG_PLACES, keys.size()) == 0
                       : total(SUM_OF_KEYS, keys.size()) == total(SUM_OF_COUNTED_KEYS, found);
  });

  t.time_torch(std::string(consecutive ? "torch.unique_consecutive" : "torch.unique") + "(x0, return_" +
                   (has_inverse ? "inverse" : "counts") + "=True)",
               "reads_back = True");
#if LANESORT_WITH_CUDA
  if (t.wants("cub") && consecutive && !has_inverse)
    t.time_peer("cub", cub_run_length_encode(t.q, keys, distinct, numbers, count));
#endif
}

// The peers know the length on the host.
void run_sort_prefix(trial& t) {
  const dims shape{rows_of(t)};
  const i64 length = std::clamp<i64>(t.setting("length", shape[0] / 4), 1, shape[0]);
  const auto bits = static_cast<int>(t.setting("bits", 8L * size_of(t.task.type)));
  const sort_operands all{t.input(), t.input(shape, dtype::int32, "positions"), t.output(shape, t.task.type),
                          t.output(shape, dtype::int32)};
  t.result.bytes = t.result.bytes / shape[0] * length;
  sort_options options{.bits = t.task.settings.contains("bits") ? bit_range(0, bits) : bit_range(),
                       .lengths = upload(t.q, std::vector{length})};
  t.time(
      [&](const queue& q) { sort_by_key(q, all.keys, all.values, all.keys_out, all.values_out, options); });

  const sort_operands prefix{all.keys.slice(0, 0, length), all.values.slice(0, 0, length),
                             all.keys_out.slice(0, 0, length), all.values_out.slice(0, 0, length)};
  t.check([&] {
    return t.on.sum("check_sort", length, {type_code(t.task.type), type_code(dtype::int32), length, 1, bits},
                    {prefix.keys, prefix.keys_out, prefix.values_out}) == 0;
  });
  options.lengths.reset();
  t.time_peer("sliced", {[&] {
                sort_by_key(t.q, prefix.keys, prefix.values, prefix.keys_out, prefix.values_out, options);
              }});
#if LANESORT_WITH_CUDA
  if (t.wants("cub")) t.time_peer("cub", cub_radix_sort(t.q, prefix, bits));
#endif
}

const dims table_shape{i64{1} << 26};

void add_orders(catalogue& all) {
  all.cases.push_back({"table/order_by/i32-f32", {"order_by", table_shape}, {{{"cub", 1.2}}, 3180}});
  all.cases.push_back(
      {"table/order_by/i64-i64-f64",
       {"order_by", table_shape, dtype::float64, {{"first", 1000}, {"second", 1 << 20}, {"index_bytes", 8}}},
       {{{"torch", 5}}, 6590}});
  all.cases.push_back({"table/order_by/i32-f32/limit100",
                       {"order_by", table_shape, dtype::float32, {{"limit", 100}}},
                       {{{"floor", 179.0 / 300}}, 300}});
  all.cases.push_back({"table/lengths/u64-pairs-45bits/2^22-of-2^24",
                       {"sort_prefix", {1 << 24}, dtype::uint64, {{"bits", 45}}},
                       {{{"sliced", 255.0 / 320}}, 320}});
}

void add_uniques(catalogue& all) {
  const auto add = [&](const std::string& label, dtype type, const std::map<std::string, i64>& settings,
                       const std::string& ids, const target& wanted, double microseconds) {
    all.cases.push_back({"table/" + label + "/" + short_name(type) + "/" + ids,
                         {"unique", table_shape, type, settings, -1, ids},
                         {{wanted}, microseconds}});
  };
  const auto add_counts = [&](dtype type, const std::string& ids, double ratio, double microseconds) {
    add("unique", type, {{"index_bytes", 8}}, ids, {"torch", ratio}, microseconds);
  };
  add_counts(dtype::int32, "ids1000", 5, 321);
  add_counts(dtype::int32, "ids2^20", 1.4, 1210);
  add_counts(dtype::int32, "distinct", 1.5, 1333);
  add_counts(dtype::int64, "ids1000", 10, 427);
  add_counts(dtype::int64, "ids2^20", 2, 2186);
  add_counts(dtype::int64, "distinct", 2, 2379);
  for (const char* ids : {"ids1000", "ids2^20", "distinct"})
    add("unique-inverse", dtype::int32, {{"index_bytes", 8}, {"inverse", 1}}, ids, {"torch", 3}, 3100);
  add("consecutive", dtype::int32, {{"consecutive", 1}}, "runs1000", {"cub", 1.3}, 136);
  add("consecutive", dtype::int32, {{"consecutive", 1}}, "distinct", {"cub", 1}, 358);
}

const family tables([](catalogue& all) {
  all.operations.insert(
      {{"order_by", run_order_by}, {"unique", run_unique}, {"sort_prefix", run_sort_prefix}});
  add_orders(all);
  add_uniques(all);
});

}  // namespace
}  // namespace lanesort::bench
