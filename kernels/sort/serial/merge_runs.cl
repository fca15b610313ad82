// One thread's part of a merge pass. It takes a piece of the output at a time, and merges that piece's words
// in shared memory.

#pragma parameters KEY_BYTES

#include "kernels/sort/serial/moves.cl"
#include "kernels/thread/bisect.cl"

// What is left to merge of two runs. The first run wins ties.
typedef struct {
  u64 first;
  u64 first_end;
  u64 second;
  u64 second_end;
} unmerged_runs;

FUNCTION word word_at(const key_order* order, records from, u64 position) {
  return word_of(order, from.keys[(i64)position * from.key_stride]);
}

// Where the first run stands after `merged` more elements.
FUNCTION u64 path_after(const key_order* order, records from, unmerged_runs runs, u64 merged) {
  const u64 last = runs.first + runs.second + merged - 1;
  u64 found = runs.first + merged - min(merged, runs.second_end - runs.second);
  BISECT(u64, found, min(runs.first + merged, runs.first_end),
         word_at(order, from, probe) <= word_at(order, from, last - probe));
  return found;
}

// How many elements can be taken from each end of the merge before a run may be used up.
FUNCTION u64 safe_steps(unmerged_runs runs) {
  const u64 of_first = runs.first_end - runs.first, of_second = runs.second_end - runs.second;
  return of_first < of_second ? of_first : of_second;
}

// Takes the least and the greatest word, without a branch. An element's place in `order` is the sum of where
// the two runs stand.
FUNCTION void step_inwards(__local const word* words, unmerged_runs* runs, __local u16* order) {
  const u64 second_leads = words[runs->second] < words[runs->first];
  order[runs->first + runs->second] = (u16)(second_leads ? runs->second : runs->first);
  runs->first += 1 - second_leads;
  runs->second += second_leads;
  const u64 first_trails = words[runs->second_end - 1] < words[runs->first_end - 1];
  order[runs->first_end + runs->second_end - 1] =
      (u16)((first_trails ? runs->first_end : runs->second_end) - 1);
  runs->first_end -= first_trails;
  runs->second_end -= 1 - first_trails;
}

FUNCTION void finish_merge(__local const word* words, unmerged_runs runs, __local u16* order) {
  ROLLED for (u64 steps = safe_steps(runs); steps != 0; steps = safe_steps(runs)) {
    ROLLED for (; steps != 0; --steps) step_inwards(words, &runs, order);
  }
  const u64 rest = runs.first < runs.first_end ? runs.first : runs.second;
  const u64 start = runs.first + runs.second, count = runs.first_end + runs.second_end - start;
  ROLLED for (u64 i = 0; i < count; ++i) order[start + i] = (u16)(rest + i);
}

// Returns the order of two runs of words, [0, middle) and [middle, count). Each step of a merge waits for the
// one before, so this works from both ends of both halves at once.
FUNCTION __local const u16* merge_words(ordering_room room, u32 middle, u32 count) {
  __local const word* words = room.words;
  const u32 both = middle + count / 2;
  u32 cut = count / 2 - min(count / 2, count - middle);
  BISECT(u32, cut, min(count / 2, middle), words[probe] <= words[both - 1 - probe]);
  unmerged_runs low = {0, cut, middle, both - cut}, high = {cut, middle, both - cut, count};

  // Places in the order start at `middle`, so it may reach into the spare list, which follows it.
  for (u64 steps; (steps = min(safe_steps(low), safe_steps(high))) >= WORD_VECTOR;) {
    ROLLED for (; steps != 0; --steps) {
      step_inwards(words, &low, room.order);
      step_inwards(words, &high, room.order);
    }
  }
  finish_merge(words, low, room.order);
  finish_merge(words, high, room.order);
  return room.order + middle;
}

// Writes the places [first, end) of a pass that merges each two runs of `run` elements, of `length` in all.
LARGE_FUNCTION void merge_span(const key_order* order, records from, records to, u64 length, u64 run,
                               u64 first, u64 end, u32 piece, ordering_room room) {
  ROLLED while (first < end) {
    const u64 start = first - first % (2 * run), middle = min(start + run, length);
    unmerged_runs runs = {start, middle, middle, min(middle + run, length)};
    runs.first = path_after(order, from, runs, first - start);
    runs.second += first - runs.first;
    ROLLED for (const u64 stop = min(end, runs.second_end); first < stop;) {
      const u32 count = (u32)min((u64)piece, stop - first);
      const u32 taken = (u32)(path_after(order, from, runs, count) - runs.first);
      const two_ranges ranges = {runs.first, runs.second, taken, count - taken};

      // Sorted keys and long runs of equal ones leave nothing to merge.
      __local const u16* merged = 0;
      if (ranges.count != 0 && ranges.more != 0 &&
          word_at(order, from, ranges.second) < word_at(order, from, ranges.first + taken - 1)) {
        load_range(order, from, ranges.first, taken, room.words);
        load_range(order, from, ranges.second, ranges.more, room.words + taken);
        merged = merge_words(room, taken, count);
      }
      move_in_order(from, ranges, merged, records_after(to, first), room.words);
      runs.first += taken;
      runs.second += ranges.more;
      first += count;
    }
  }
}
