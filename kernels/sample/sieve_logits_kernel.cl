// Narrows down the cut of the lanes whose filters may keep many tokens; see sampling.h. Each of a lane's
// blocks finds the same bracket around the cut. Of its own groups it then sums the tokens before the bracket,
// and lists those within it.

#pragma parameters BYTES BFLOAT

#include "kernels/sample/bins.cl"
#include "kernels/sample/bracket.cl"
#include "kernels/sample/logits.cl"

typedef struct {
  __global const u8* logits;
  __global u8* scratch;
} sieve_buffers;

typedef struct {
  u32 reach;
  u32 edge_before;
  u32 inverted_edge_behind;
  u32 listed;
  u32 counted;
  u32 whole[2];  // These two are weights, in halves.
  u32 sure[2];
} sieve_notes;

typedef struct {
  weighing scale;
  item_format format;
  bool sums;
  bool lists;
  bool counts;
  float least_summed;
  float least_listed;
  __global u64* sure;
  __global u64* list;
  u32 capacity;
  __local sieve_notes* notes;
} token_sieve;

// Lists those of this thread's tokens of a batch whose bits are set in `chosen`. They are few, so it loads
// them again.
FUNCTION void list_tokens(const token_sieve* through, const logit_lane* lane, u32 start, u32 chosen) {
  u32 slot = atomic_add(&through->notes->listed, popcount(chosen));
  if (slot + popcount(chosen) > through->capacity) return;
  ROLLED while (chosen != 0) {
    const u32 bit = take_highest_bit(&chosen), position = start + bit / QUAD * (GROUP_TOKENS - QUAD) + bit;
    through->list[slot++] = token_item(through->format, word_of_logit(logit_in(lane, position)), position);
  }
}

// Sifts the batch of groups that starts at this one, and returns the weight that this thread summed.
FUNCTION u64 sift_batch(const token_sieve* through, const logit_lane* lane, u32 group) {
  u64 sums[BATCH_QUADS] = {0};
  ROLLED for (u32 slice = 0; slice < GROUP_SLICES; ++slice) {
    const u32 start = group * GROUP_TOKENS + slice * SLICE_TOKENS + index_in_crew() * QUAD;
    pack held[BATCH_QUADS];
    float logits[BATCH_QUADS * QUAD];
    fetch_from_groups(lane, start, held, BATCH_QUADS, !through->lists);
    UNROLL for (int i = 0; i < BATCH_QUADS; ++i) widen_quad(held[i], logits + i * QUAD);
    if (through->lists) {
      u32 chosen = 0;
      UNROLL for (int j = 0; j < BATCH_QUADS * QUAD; ++j) {
        const bool is_summed = through->sums && is_at_least(logits[j], through->least_summed);
        if (!is_summed && is_at_least(logits[j], through->least_listed)) chosen |= 1u << j;
      }
      if (chosen != 0) list_tokens(through, lane, start, chosen);
    }
    if (through->counts) {
      u32 count = 0;
      UNROLL for (int j = 0; j < BATCH_QUADS * QUAD; ++j) count +=
          is_at_least(logits[j], through->least_summed);
      count = crew_sum(count);
      if (index_in_crew() == 0) atomic_add(&through->notes->counted, count);
    }
    if (!through->sums) continue;
    UNROLL for (int j = 0; j < BATCH_QUADS * QUAD; ++j) {
      const bool is_summed = is_at_least(logits[j], through->least_summed);
      sums[j / QUAD] += weight_at(
          through->scale, is_summed ? plain_distance(through->scale, logits[j]) : logit_of_word(DEAD_WORD));
    }
  }
  if (!through->sums) return 0;

  u64 own = 0;
  UNROLL for (int i = 0; i < BATCH_QUADS; ++i) {
    own += sums[i];
    sums[i] = crew_sum_of_weights(sums[i]);
  }
  if (index_in_crew() == 0) {
    UNROLL for (int i = 0; i < BATCH_QUADS; ++i)(through->sure + group)[i] = sums[i];
  }
  return own;
}

// The crew sifts the batches that lie `step` groups apart from `first` on, and skips those whose words all
// exceed `to`.
FUNCTION u64 sift_batches(const token_sieve* through, const logit_lane* lane,
                          __global const group_note* groups, u32 to, u32 first, u32 step, u32 end) {
  u64 summed = 0;
  ROLLED for (; first < end; first += CREW * step) {
    const u32 own = first + index_in_crew() * step;
    u32 best = DEAD_WORD;
    if (own < end) {
      UNROLL for (int i = 0; i < BATCH_QUADS; ++i) best = min(best, groups[own + i].best);
    }
    ROLLED for (u32 pending = crew_ballot(best <= to); pending != 0;) {
      const u32 group = first + take_highest_bit(&pending) * step;
      if (pending != 0) prefetch_groups(lane, first + (31 - clz(pending)) * step);
      summed += sift_batch(through, lane, group);
    }
  }
  return summed;
}

enum { WAITS_ITSELF };

FUNCTION void run(const sieve_arguments* a, sieve_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  const u32 chunks = 1u << a->chunk_shift, chunk = block_index() & (chunks - 1), order = a->tokens.order;
  __global u8* scratch = buffers.scratch + (u64)(block_index() >> a->chunk_shift) * a->tokens.lane_bytes;
  __global const group_note* surveyed = (__global const group_note*)(scratch + a->at.groups);
  __local sieve_notes* notes = (__local sieve_notes*)shared;
  __local u32* counts = (__local u32*)(shared + sampling_shared_bytes(block_threads(), 0));
  store_shared_pack((__local u8*)counts + 16 * thread_index(), pack_of(0), 16);
  if (thread_index() < sizeof(sieve_notes) / 4) ((__local u32*)shared)[thread_index()] = 0;
  wait_for_previous_launch();

  // Load the rule, the groups' words and then the sample, each without waiting for the use of the one before.
  const lane_rule rule = *(__global const lane_rule*)scratch;
  const word_range_groups own = range_of_own_groups(surveyed, groups_in(a->tokens.length));
  if (!FRAGILE_BARRIERS && rule.route != ROUTE_SIEVE) return;
  const u32 groups = rule.route == ROUTE_SIEVE ? groups_in(a->tokens.length) : 0;
  const bool of_whole = p_is_of_whole(&rule, order);
  sample_reader reader;
  reader.sample = scratch + a->at.sample;
  reader.quads = rule.k != 0 || of_whole ? groups * SAMPLED_IN_GROUP / QUAD : 0;
  reader.step = a->sample_step;
  read_ahead(&reader, reader.step * thread_index());

  // Find the largest logit. The last crew, which has the least else to do, works out how far below it the
  // filters can reach.
  const u32 best = block_range_groups(own, exchange).low;
  if (crew_index() == block_crews() - 1) {
    const u32 reach = reach_of_filters(&rule, order, best, min_p_limit(&rule, best));
    if (index_in_crew() == 0) notes->reach = reach;
  }

  // Find the edges of the sample's bins between which top-k or top-p will cut.
  sample_bins bins;
  bins.scale = weighing_of(rule.filter_scale, best);
  bins.temperature = rule.filter_temperature;
  bins.bins_per_octave = (float)(WEIGHT_BINS_PER_THREAD * block_threads() / SAMPLED_OCTAVES);
  bins.octaves_per_bin = a->octaves_per_bin;
  bins.stands_for = (float)(GROUP_TOKENS / SAMPLED_IN_GROUP * a->sample_step);
  bins.deviations = a->deviations;
  const bool estimates = (rule.k != 0 || of_whole) && is_plain(bins.scale) && bins.scale.factor != 0;
  if (FRAGILE_BARRIERS || rule.k != 0 || of_whole) {
    add_from_crew(notes->whole, weigh_own_groups(bins.scale, surveyed, of_whole ? groups : 0));
    if (estimates) count_sample(&bins, &reader, counts);
    block_barrier();
    const float total = (float)notes->whole[1] * 0x1p-8f + (float)notes->whole[0] * 0x1p-40f;
    const cut_edges edges = find_edges(&bins, rule.k, (1 - rule.p) * total, total, counts, exchange);
    const u32 before = crew_max(edges.before), inverted_behind = crew_max(~edges.behind);
    if (estimates && index_in_crew() == 0) {
      atomic_max(&notes->edge_before, before);
      atomic_max(&notes->inverted_edge_behind, inverted_behind);
    }
  }
  block_barrier();

  // Turn the edges into words, a quarter of a bin further out to allow for rounding. Top-p lets a token be
  // summed only if it comes first and gives the token the same weight as the draw does. A small k is quicker
  // to list.
  token_sieve through;
  through.scale = weighing_of(rule.draw_scale, best);
  u32 to = notes->reach;
  if (notes->inverted_edge_behind != 0) {
    to = min(to, max(best, word_at_edge(&bins, (float)~notes->inverted_edge_behind + 0.25f)));
  }
  const bool k_is_large = rule.k > max((u32)FEW_ITEMS, a->list_capacity / 4);
  const bool may_sum = rule.k != 0 ? k_is_large && rule.p == 1 && is_plain(through.scale)
                                   : rule.temperature == rule.filter_temperature;
  u32 from = best;
  if (sieve_sums_all(&rule, best)) {
    from = to + 1;
  } else if (notes->edge_before != 0 && may_sum) {
    from = min(to + 1, max(best, word_at_edge(&bins, (float)notes->edge_before - 0.25f)));
  }
  through.sums = from != best;
  through.lists = from <= to;
  through.counts = through.sums && rule.k != 0;
  through.least_summed = logit_of_word(from - 1);
  through.least_listed = logit_of_word(to);

  // Sift the chunk, and report.
  through.sure = (__global u64*)(scratch + a->at.sure);
  through.capacity = a->list_capacity >> a->chunk_shift;
  through.list = (__global u64*)(scratch + a->at.list) + chunk * through.capacity;
  through.notes = notes;
  const logit_lane lane = logits_at(&a->tokens, buffers.logits, rule.offset[SAMPLING_LOGITS]);
  through.format = format_of(&a->tokens);
  const u64 summed =
      sift_batches(&through, &lane, surveyed, to, (chunk + crew_index() * chunks) * BATCH_QUADS,
                   block_crews() * chunks * BATCH_QUADS, best < DEAD_WORD ? groups : 0);
  add_from_crew(notes->sure, summed);
  if (a->records_at != 0 && chunk == chunks - 1) clear_record((__global u32*)(scratch + a->records_at));
  block_barrier();
  pad_list(through.list, notes->listed, through.capacity);
  if (thread_index() == 0) {
    const chunk_report report = {of_halves(notes->whole), from,           to,
                                 of_halves(notes->sure),  notes->counted, notes->listed};
    ((__global chunk_report*)(scratch + a->at.reports))[chunk] = report;
  }
}
