// Sorts rows by their packed columns, at once or in rounds; see kernels/table/order_by/order_by.h.

#include "common/scan/chain.hpp"
#include "common/select/top_k.hpp"
#include "common/sort/sort.hpp"
#include "common/table/order_by.hpp"

namespace lanesort::detail {
namespace {

class row_sorter {
 public:
  row_sorter(plan& out, std::span<const column> columns, const counted_rows& rows, const any_view* list,
             const any_view& indices_out)
      : out_(out),
        columns_(columns),
        rows_(rows),
        list_(list),
        indices_out_(indices_out),
        bits_(full_string_bits(columns)),
        packed_(out.scratch_view(bits_ <= 16   ? dtype::uint16
                                 : bits_ <= 32 ? dtype::uint32
                                               : dtype::uint64,
                                 {rows.extent})) {}

  void add_launches() const {
    if (bits_ > 64) return add_rounds();
    if (8 * limit() <= rows_.extent) return add_selection();
    const bool tries_numbers =
        bits_ > 32 && writes_output() && rows_.extent >= table_tunings[out_.device.row].numbered_rows;
    const counted_rows left =
        tries_numbers ? plan_numbered_sort(out_, columns_, rows_, packed_, indices_out_) : rows_;
    add_pack(left, {}, {.list = region_if(list_)});
    const any_view sorted_rows = writes_output() ? indices_out_ : list_or_scratch();
    plan_sort(out_, {&packed_, list_, nullptr, &sorted_rows},
              {.bits = {0, static_cast<int>(bits_)}, .lengths = left.lengths});
    add_first_placement(sorted_rows, writes_output());
  }

 private:
  u64 limit() const { return static_cast<u64>(indices_out_.size()); }

  // Whether the first sort's indices are the output as they are.
  bool writes_output() const { return list_ == nullptr && limit() == rows_.extent; }

  any_view list_or_scratch() const {
    return list_ != nullptr ? *list_ : out_.scratch_view(dtype::int32, {rows_.extent});
  }

  void add_pack(const counted_rows& rows, pack_rows_arguments arguments, pack_rows_buffers buffers) const {
    arguments.bits = bits_;
    arguments.key_bytes = static_cast<u32>(size_of(packed_.dtype()));
    buffers.packed = region_of(packed_);
    for (u32 first = 0; first < columns_.size(); first += LAUNCH_COLUMNS) {
      arguments.batch = describe_batch(columns_, first, rows);
      out_.add(pack_rows_kernel, {}, looping_grid(out_.device, rows_.extent, ROW_BATCH), arguments,
               with_batch(buffers, columns_, first, rows));
      buffers.tied = {};
    }
  }

  void add_placement(const counted_rows& rows, region sorted_rows, region slots) const {
    out_.add(place_rows_kernel, {}, looping_grid(out_.device, limit(), 1),
             {rows.count(), describe_flat(&indices_out_)},
             {.lengths = rows.memory(),
              .sorted_rows = sorted_rows,
              .slots = slots,
              .indices_out = region_of(indices_out_)});
  }

  void add_first_placement(const any_view& sorted_rows, bool are_output) const {
    if (!are_output || rows_.lengths)
      add_placement(rows_, are_output ? region{} : region_of(sorted_rows), {});
  }

  // A small limit takes a top-k instead of a sort. Padding has the greatest key and lies behind all rows, so
  // it is never chosen before a row.
  void add_selection() const {
    add_pack(rows_, {.pads = 1}, {.list = region_if(list_)});
    const any_view chosen = list_ == nullptr ? indices_out_ : out_.scratch_view(dtype::int32, {limit()});
    plan_top_k(out_, {&packed_, list_, nullptr, &chosen}, {.largest = false});
    add_first_placement(chosen, list_ == nullptr);
  }

  void add_fields(region string) const {
    const scratch_scope scope(out_);
    const column_ranges found = plan_column_ranges(out_, columns_, rows_, region_if(list_), 1);
    out_.add(fit_fields_kernel, {}, {1, table_threads(out_.device)}, found.table,
             {.lengths = rows_.memory(), .ranges = found.memory, .string = string});
  }

  // Packs the keys of a round from the ties that the one before it left.
  void add_ties(u32 round, region string, const any_view& sorted_rows, region list, region slots) const {
    const scratch_scope scope(out_);
    const region tied = out_.scratch(static_cast<i64>(rows_.extent * sizeof(tied_row)));
    const grid_shape grid = run_grid(out_.device, rows_.extent, sizeof(u64), 0);
    plan_chain(out_, {1, grid.blocks, dtype::uint64}, [&](const tile_chain& chain, region links) {
      out_.add(list_ties_kernel, {RUN_ITEMS}, grid,
               {chain, describe_flat(&sorted_rows), round - 1, tiles_ahead(out_.device)},
               {.string = string,
                .packed = region_of(packed_),
                .sorted_rows = region_of(sorted_rows),
                .slots = round > 1 ? slots : region{},
                .links = links,
                .tied = tied});
    });
    add_pack(rows_, {.round = round}, {.string = string, .tied = tied, .list = list, .slots = slots});
  }

  // The host sees neither ranges nor ties, so it adds the rounds of the worst case, in which every column
  // needs all its bits and the rows tie in pairs. A round without ties sorts a length of 0.
  void add_rounds() const {
    const any_view state = out_.scratch_view(dtype::int32, {sizeof(row_string) / 4});
    const region string = region_of(state);
    const any_view list = list_or_scratch();
    const region slots = out_.scratch(static_cast<i64>(rows_.extent * sizeof(u32)));

    add_fields(string);
    add_pack(rows_, {}, {.string = string, .list = region_if(list_)});
    const any_view& first_sorted = writes_output() ? indices_out_ : list;
    plan_sort(out_, {&packed_, list_, &packed_, &first_sorted}, {.lengths = rows_.lengths});
    add_first_placement(first_sorted, writes_output());

    const u32 later_rounds = divide_up(bits_ - 64, 64 - log2_up(std::max<u64>(rows_.extent / 2, 1)));
    for (u32 round = 1; round <= later_rounds; ++round) {
      add_ties(round, string, round == 1 ? first_sorted : list, region_of(list), slots);
      const auto entry = static_cast<i64>(round % 2 * sizeof(sort_round) / 4);
      const counted_rows tied{rows_.extent, state.slice(0, entry, entry + 1)};
      plan_sort(out_, {&packed_, &list, &packed_, &list}, {.lengths = tied.lengths});
      add_placement(tied, region_of(list), slots);
    }
  }

  plan& out_;
  std::span<const column> columns_;
  const counted_rows& rows_;
  const any_view* list_;
  const any_view& indices_out_;
  u32 bits_;
  any_view packed_;
};

}  // namespace

void plan_row_sort(plan& out, std::span<const column> columns, const counted_rows& rows, const any_view* list,
                   const any_view& indices_out) {
  const scratch_scope scope(out);
  row_sorter(out, columns, rows, list, indices_out).add_launches();
}

}  // namespace lanesort::detail
