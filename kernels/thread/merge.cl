// One thread's part of the stable merge of two sorted runs, [first, middle) and [middle, end). The first run
// wins ties. RUNS is whatever `READ(runs, index)` needs to fetch an ELEMENT, `LESS(x, y)` compares two, and
// `CHOOSE(condition, x, y)` picks one without a branch.

#pragma parameters INDEX ELEMENT RUNS READ LESS CHOOSE

#include "kernels/thread/bisect.cl"

// Whether the element at `probe` in the first run is put out before the two runs stand at indices that add up
// to `both`.
FUNCTION bool is_merged_by(RUNS runs, INDEX both, INDEX probe) {
  return !LESS(READ(runs, both - 1 - probe), READ(runs, probe));
}

// The merge path: where the first run stands once the merge has put out `merged` elements.
FUNCTION INDEX merge_path(RUNS runs, INDEX first, INDEX middle, INDEX end, INDEX merged) {
  const INDEX both = first + middle + merged;
  INDEX found = first + merged - min(merged, end - middle);
  BISECT(INDEX, found, min(first + merged, middle), is_merged_by(runs, both, probe));
  return found;
}

// Where the two runs stand, and their next elements.
typedef struct {
  INDEX in_first;
  INDEX in_second;
  ELEMENT of_first;
  ELEMENT of_second;
} merge_cursor;

FUNCTION merge_cursor start_merge(RUNS runs, INDEX first, INDEX middle, INDEX end, INDEX merged) {
  merge_cursor at;
  at.in_first = merge_path(runs, first, middle, end, merged);
  at.in_second = first + middle + merged - at.in_first;
  at.of_first = READ(runs, at.in_first);
  at.of_second = READ(runs, at.in_second);
  return at;
}

// Takes the next element, and returns its index. It reads one element ahead, so READ must allow the index
// `end`.
FUNCTION INDEX merge_next(RUNS runs, merge_cursor* at, INDEX middle, INDEX end, ELEMENT* taken) {
  const bool second = (at->in_second < end) & ((at->in_first >= middle) | LESS(at->of_second, at->of_first));
  *taken = CHOOSE(second, at->of_second, at->of_first);
  const INDEX ahead = second ? ++at->in_second : ++at->in_first;
  const ELEMENT next = READ(runs, ahead);
  at->of_first = CHOOSE(second, at->of_first, next);
  at->of_second = CHOOSE(second, next, at->of_second);
  return ahead - 1;
}
