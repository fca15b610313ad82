// Plans `unique`: an attempt to count the keys in a hash table, a sort, and the listing of the runs.

#include "common/table/unique.hpp"

#include "common/elementwise/clear_counters.hpp"
#include "common/elementwise/copy.hpp"
#include "common/elementwise/lengths.hpp"
#include "common/failure.hpp"
#include "common/layout/overlap.hpp"
#include "common/order/key_order.hpp"
#include "common/scan/chain.hpp"
#include "common/sort/sort.hpp"
#include "common/table/kernels.hpp"
#include "common/table/rows.hpp"

namespace lanesort::detail {
namespace {

// The operands, which have rank 1, except that the count may have any. Those that the call lacks are null.
struct unique_views {
  const any_view* keys;
  const any_view* keys_out;
  const any_view* count_out;
  const any_view* counts_out;
  const any_view* first_out;
  const any_view* inverse_out;
};

// Keys in which equal ones are neighbours, and what else is known of them.
struct run_source {
  const any_view* keys;
  const any_view* positions = nullptr;  // among the caller's keys
  region first_ties = {};
  region marks = {};  // are written in the place of the inverse
};

class unique_planner {
 public:
  unique_planner(plan& out, const unique_views& views, const counted_rows& rows)
      : out_(out),
        tuning_(table_tunings[out.device.row]),
        views_(views),
        rows_(rows),
        key_bytes_(size_of(views.keys->dtype())),
        shares_words_(is_float(views.keys->dtype()) || views.keys->dtype() == dtype::boolean),
        needs_positions_(views.first_out != nullptr || views.inverse_out != nullptr) {}

  void add_consecutive() const { add_runs({views_.keys}, rows_); }

  void add_distinct() const {
    // The counting sort of narrow keys is as fast as a tally.
    const bool tallies = rows_.extent >= tuning_.tallied_keys && rows_.extent >> 31 == 0 &&
                         (key_bytes_ > 2 || needs_positions_ || rows_.lengths);
    if (!tallies) return add_sort_and_runs(rows_);

    const tally_arguments arguments = shape_tally();
    const u64 words = (sizeof(tally_header) + tally_layout_of(arguments).global_bytes) / 4;
    const any_view tally = out_.scratch_view(dtype::int32, {words});
    plan_clear_counters(out_, region_of(tally), words);
    add_tally(arguments, region_of(tally));
    add_sort_and_runs({rows_.extent, tally.slice(0, 0, 1)});
    add_tally_results(arguments, region_of(tally));
  }

 private:
  unique_operands operands_for(const counted_rows& rows) const {
    return {.order = make_key_order(views_.keys->dtype(), false, nan_order::largest, ties::by_position),
            .rows = rows.count(),
            .key_stride = views_.keys->strides()[0],
            .keys_out = describe_flat(views_.keys_out),
            .count_out = describe_flat(views_.count_out),
            .counts_out = describe_flat(views_.counts_out),
            .first_out = describe_flat(views_.first_out),
            .inverse_out = describe_flat(views_.inverse_out)};
  }

  parameter_values streaming() const { return {key_bytes_, streamed_items(key_bytes_)}; }
  grid_shape streaming_grid() const {
    return looping_grid(out_.device, rows_.extent, static_cast<u64>(streamed_items(key_bytes_)));
  }

  void add_runs(const run_source& source, const counted_rows& rows) const {
    const scratch_scope scope(out_);
    const grid_shape grid = run_grid(out_.device, rows.extent, static_cast<u32>(key_bytes_), sizeof(u16));
    const bool closes = views_.counts_out != nullptr && grid.blocks > 1;
    const region open_runs =
        out_.scratch(closes ? static_cast<i64>(sizeof(u64) + grid.blocks * sizeof(open_run)) : 0);
    // After a sort, prefetching a later tile is slower than prefetching a block's own.
    list_runs_arguments arguments{.operands = operands_for(rows),
                                  .run_stride = source.keys->strides()[0],
                                  .position_bytes = describe_flat(source.positions).bytes,
                                  .writes_marks = static_cast<bool>(source.marks),
                                  .tiles_ahead = source.keys == views_.keys ? tiles_ahead(out_.device) : 0,
                                  .tile_bits = log2_up(grid.blocks + 1)};
    // Keys without a stride are one run, however many they are.
    if (arguments.run_stride != 0 && rows.extent >> (64 - arguments.tile_bits) != 0)
      fail(errc::unsupported, "cannot count the runs of ", rows.extent, " keys");
    plan_chain(out_, {1, grid.blocks, dtype::uint64}, [&](const tile_chain& chain, region links) {
      arguments.chain = chain;
      out_.add(list_runs_kernel, {key_bytes_, RUN_ITEMS}, grid, arguments,
               {.run_keys = region_of(*source.keys),
                .positions = region_if(source.positions),
                .lengths = rows.memory(),
                .keys = region_of(*views_.keys),
                .first_ties = source.first_ties,
                .links = links,
                .open_runs = open_runs,
                .keys_out = region_of(*views_.keys_out),
                .count_out = region_of(*views_.count_out),
                .counts_out = region_if(views_.counts_out),
                .first_out = region_if(views_.first_out),
                .inverse_out = source.marks ? source.marks : region_if(views_.inverse_out)});
    });
    if (!closes) return;
    out_.add(close_runs_kernel, {}, grid_over(out_.device, grid.blocks), arguments.operands.counts_out,
             {.open_runs = open_runs, .counts_out = region_of(*views_.counts_out)});
  }

  region add_first_ties(const counted_rows& rows) const {
    const region first_ties = out_.scratch(SHARED_WORDS * sizeof(u32));
    plan_clear_counters(out_, first_ties, SHARED_WORDS);
    out_.add(find_first_ties_kernel, streaming(), streaming_grid(), operands_for(rows),
             {.keys = region_of(*views_.keys), .lengths = rows.memory(), .first_ties = first_ties});
    return first_ties;
  }

  void add_sort_and_runs(const counted_rows& rows) const {
    const scratch_scope scope(out_);
    if (!needs_positions_) {
      const any_view sorted = add_sort(rows, nullptr);
      return add_runs({.keys = &sorted, .first_ties = shares_words_ ? add_first_ties(rows) : region{}}, rows);
    }
    const bool narrow = rows.extent <= u64{1} << 31;
    if (narrow && views_.inverse_out != nullptr && rows.extent >= tuning_.grouped_inverse)
      return add_grouped_inverse(rows);
    const any_view positions = out_.scratch_view(narrow ? dtype::uint32 : dtype::uint64, {rows.extent});
    const any_view sorted = add_sort(rows, &positions);
    add_runs({&sorted, &positions}, rows);
  }

  // Returns the sorted keys, which it takes from scratch.
  any_view add_sort(const counted_rows& rows, const any_view* positions) const {
    any_view sorted = out_.scratch_view(views_.keys->dtype(), {rows.extent});
    plan_sort(out_, {views_.keys, nullptr, &sorted, positions}, {.lengths = rows.lengths});
    return sorted;
  }

  // Scattered writes to global memory are slow, so the entries of the inverse are first grouped into windows
  // that fit shared memory.
  void add_grouped_inverse(const counted_rows& rows) const {
    const grid_shape runs = run_grid(out_.device, rows.extent, static_cast<u32>(key_bytes_), sizeof(u16));
    const region marks = out_.scratch(static_cast<i64>(runs.blocks * runs.threads * sizeof(u64)));
    const any_view positions = out_.scratch_view(dtype::uint32, {rows.extent});
    {
      const scratch_scope scope(out_);
      const any_view sorted = add_sort(rows, &positions);
      add_runs({.keys = &sorted, .positions = &positions, .marks = marks}, rows);
    }
    const u32 window_bits = std::min(tuning_.window_bits, log2_down(out_.device.shared_bytes / 4));
    const region entries =
        add_grouping(rows, window_bits, {.positions = region_of(positions), .marks = marks});
    const u32 threads = std::min(tuning_.wide_threads, out_.device.max_threads);
    out_.add(scatter_inverse_kernel, {scattered_items},
             {divide_up(rows.extent, u64{1} << window_bits), threads, 4U << window_bits},
             {rows.count(), describe_flat(views_.inverse_out), window_bits, 0},
             {.lengths = rows.memory(), .entries = entries, .inverse_out = region_of(*views_.inverse_out)});
  }

  // Returns the grouped entries. A tile is a power of two and no longer than a window, so it lies in one
  // parent.
  region add_grouping(const counted_rows& rows, u32 window_bits, group_inverse_buffers buffers) const {
    u32 threads = std::bit_floor(
        std::min({tuning_.group_threads, out_.device.max_threads, (1U << window_bits) / scattered_items}));
    while (lay_out_group_inverse(threads, scattered_items).bytes > out_.device.shared_bytes) threads /= 2;
    const grid_shape grid{divide_up<u64>(rows.extent, u64{threads} * scattered_items), threads,
                          lay_out_group_inverse(threads, scattered_items).bytes};
    const u32 all_bits = log2_up(rows.extent), bits = all_bits - window_bits;
    const u32 passes = divide_up(bits, std::min(tuning_.group_bits, log2_down(threads)));

    const auto entry_bytes = static_cast<i64>(rows.extent * sizeof(u64));
    const std::array sides{out_.scratch(entry_bytes), out_.scratch(passes > 1 ? entry_bytes : 0)};
    const any_view filled = out_.scratch_view(dtype::uint32, {passes, u64{1} << bits});
    plan_clear_counters(out_, region_of(filled), u64{passes} << bits);
    buffers.lengths = rows.memory();
    for (u32 pass = 0; pass < passes; ++pass) {
      const u32 before = bits * pass / passes, through = bits * (pass + 1) / passes;
      buffers.filled = region_of(filled.slice(0, pass, pass + 1));
      buffers.to = sides[pass % 2];
      out_.add(group_inverse_kernel, {scattered_items}, grid,
               {rows.count(), all_bits - through, 1U << (through - before)}, buffers);
      buffers.from = buffers.to;
    }
    return buffers.to;
  }

  tally_layout tally_layout_of(const tally_arguments& tally) const {
    return lay_out_tally(tally.slot_bits, key_bytes_ == 8 ? 8 : 4, tally.keeps_firsts != 0);
  }

  tally_arguments shape_tally() const {
    tally_arguments tally{operands_for(rows_), tuning_.tally_bits,
                          shares_words_ || views_.first_out != nullptr};
    while (tally_layout_of(tally).shared_bytes > out_.device.shared_bytes) --tally.slot_bits;
    return tally;
  }

  // Each block pays for clearing and adding its tally, so there are only enough to fill the device.
  void add_tally(const tally_arguments& arguments, region tally) const {
    const u32 threads = std::min(tuning_.wide_threads, out_.device.max_threads);
    const u64 blocks = u64{out_.device.compute_units} * std::min(1024 / threads, tuning_.unit_blocks);
    out_.add(tally_keys_kernel, streaming(), {blocks, threads, tally_layout_of(arguments).shared_bytes},
             arguments, {.keys = region_of(*views_.keys), .lengths = rows_.memory(), .tally = tally});
  }

  void add_tally_results(const tally_arguments& arguments, region tally) const {
    const region keys = region_of(*views_.keys);
    const u32 threads = std::bit_floor(std::min(table_threads(out_.device), 1U << arguments.slot_bits));
    out_.add(write_tally_kernel, {key_bytes_},
             {(1U << arguments.slot_bits) / threads, threads, tally_layout_of(arguments).counts}, arguments,
             {.keys = keys,
              .tally = tally,
              .keys_out = region_of(*views_.keys_out),
              .count_out = region_of(*views_.count_out),
              .counts_out = region_if(views_.counts_out),
              .first_out = region_if(views_.first_out)});
    if (views_.inverse_out == nullptr) return;
    out_.add(look_up_inverse_kernel, streaming(), streaming_grid(), arguments,
             {.keys = keys,
              .lengths = rows_.memory(),
              .tally = tally,
              .inverse_out = region_of(*views_.inverse_out)});
  }

  plan& out_;
  const table_tuning& tuning_;
  unique_views views_;
  const counted_rows& rows_;
  int key_bytes_;
  bool shares_words_;
  bool needs_positions_;
};

std::optional<any_view> flattened(const any_view& view) {
  const dims flat{view.size()};
  const std::optional<dims> strides = strides_as(view, flat);
  return strides ? std::optional(view.as_strided(flat, *strides)) : std::nullopt;
}

const any_view* unless_empty(const std::optional<any_view>& view) {
  return view && !view->empty() ? &*view : nullptr;
}

}  // namespace

void plan_unique(plan& out, const any_view& keys, const any_view& keys_out, const any_view& count_out,
                 const unique_outputs& outputs, const unique_options& options) {
  const scratch_scope scope(out);
  const auto copy = [&](const any_view& from, const any_view& to) {
    if (!options.lengths) return plan_copy(out, from, to);
    plan_copy_prefixes(out, from, to, checked_axes(all_axes, from.rank()), *options.lengths);
  };

  // The kernels take one stride for each operand, and read the keys while they write.
  std::optional<any_view> flat_keys = keys.empty() ? any_view(keys.dtype()) : flattened(keys);
  if (!flat_keys || (!keys.empty() && same_view(keys, keys_out))) {
    flat_keys = out.scratch_view(keys.dtype(), {keys.size()});
    copy(keys, flat_keys->reshape(keys.shape()));
  }
  const any_view* inverse_out = unless_empty(outputs.inverse_out);
  std::optional<any_view> flat_inverse = inverse_out != nullptr ? flattened(*inverse_out) : std::nullopt;
  const bool stages_inverse = inverse_out != nullptr && !flat_inverse;
  if (stages_inverse) flat_inverse = out.scratch_view(inverse_out->dtype(), {keys.size()});

  const counted_rows rows{static_cast<u64>(keys.size()), options.lengths};
  const unique_planner planner(out,
                               {&*flat_keys, &keys_out, &count_out, unless_empty(outputs.counts_out),
                                unless_empty(outputs.first_out), view_if(flat_inverse)},
                               rows);
  if (options.consecutive || keys.size() <= 1) {
    planner.add_consecutive();
  } else {
    planner.add_distinct();
  }
  if (stages_inverse) copy(flat_inverse->reshape(keys.shape()), *inverse_out);
}

}  // namespace lanesort::detail
