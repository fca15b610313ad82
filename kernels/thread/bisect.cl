// Binary search. It is a macro so that its condition can be any expression of the caller's.

// Advances the variable `low` to the first index below `high` at which `is_before` is false, or to `high`.
// `is_before` is an expression in the index `probe`, and must be true up to some index and false from there
// on.
#define BISECT(type, low, high, is_before)                   \
  ROLLED for (type bisect_end = (high); low < bisect_end;) { \
    const type probe = (low + bisect_end) / 2;               \
    if (is_before) {                                         \
      low = probe + 1;                                       \
    } else {                                                 \
      bisect_end = probe;                                    \
    }                                                        \
  }
