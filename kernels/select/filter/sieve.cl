// The pass over a chunk that keeps the keys within a bound. It spends as little as it can on a key: rather
// than its word it computes its *grade*. Grades are in the order of the words and cheaper to find, but keys
// that share a word may have different grades.

#pragma parameters KEY_BYTES

#include "kernels/base/hints.cl"
#include "kernels/base/packs.cl"
#include "kernels/select/filter/bound.cl"
#include "kernels/thread/masks.cl"

enum {
  VECTOR_KEYS = SIEVE_LOAD_BYTES / KEY_BYTES,
  VECTOR_WORDS = SIEVE_LOAD_BYTES / sizeof(word),
  SIEVE_LOADS = KEY_BYTES == 1 ? 2 : 4,  // of a thread at a time; a u32 has a bit for each of their keys
  SINGLE_LOADS = 4,                      // the same for keys that come one by one
  WORD_KEYS = sizeof(word) / KEY_BYTES,
  GRADE_SHIFT = 8 * (sizeof(word) - KEY_BYTES),
  BELOW_GRADE = (1 << GRADE_SHIFT) - 1,
};

// One load. Its `words` are registers of the type `word`, each of which holds WORD_KEYS keys as they lie in
// memory.
typedef union {
  uint4 whole;
  word words[VECTOR_WORDS];
} key_vector;

typedef struct {
  word signs;       // the sign bit of each float in a register of keys; 0 for integers
  word magnitudes;  // their other bits
  word direction;   // 1 or -1
  word offset;
  u32 last_tie;               // the last position at which the bound's own word passes
  word early_limit;           // the last grade that passes up to there
  word late_limit;            // and from there on
  __local item_stored* kept;  // their `sorted` holds the key's own bits, not yet its word
  __local u32* count;         // of all that passed, whether or not there was room
  u32 capacity;
} sieve;

// Inverts the magnitude of each negative float in a register of keys, so that they all order as signed
// integers.
FUNCTION word unfolded(const sieve* through, word keys) {
  if (WORD_KEYS == 1) {
    const u32 spread_sign = (u32)((i32)(keys >> (8 * sizeof(word) - 32)) >> 31);
    return keys ^ ((word)upsample(spread_sign, spread_sign) & through->magnitudes);
  }
  const word negative = KEY_BYTES == 1 ? 0 : keys & through->signs;
  return keys ^ (negative - (negative >> (8 * KEY_BYTES - 1)));
}

// `high` holds an unfolded key in its top bits, and the result holds the grade there. Narrow keys are shifted
// up without being masked, so the bits below are arbitrary in both; limits have all of those bits set.
FUNCTION word grade_of(const sieve* through, word high) {
  return high * through->direction + through->offset;
}

FUNCTION word grade_in_vector(const sieve* through, const key_vector* vector, const int i) {
  const word keys = unfolded(through, vector->words[i / WORD_KEYS]);
  return grade_of(through, keys << (GRADE_SHIFT - i % WORD_KEYS * 8 * KEY_BYTES));
}

// The key that has this grade. The bits below the grade must all be set.
FUNCTION word key_of_grade(const sieve* through, word grade) {
  return unfolded(through, (grade - through->offset) * through->direction >> GRADE_SHIFT);
}

FUNCTION word limit_at(const sieve* through, u32 position) {
  return position <= through->last_tie ? through->early_limit : through->late_limit;
}

FUNCTION word nans_of_one_sign(const key_order* order) { return KEY_ONES - (word)order->limit; }

// totalOrder has NaNs at both ends. A rotation by this much joins them at the end where their word is.
FUNCTION word nan_rotation(const key_order* order) {
  return (word)order->nan_word < KEY_SIGN ? nans_of_one_sign(order) : 0 - nans_of_one_sign(order);
}

// The greatest grade of any key whose word is at most `sorted`. Some key must have such a word.
FUNCTION word last_grade(const key_order* order, word sorted) {
  if (trues_tie(order) && order->flip == 0 && sorted != 0) return KEY_ONES;
  if (order->kind != ORDER_FLOAT_VALUES) return sorted;
  if (sorted >= max((word)order->nan_word, (word)order->limit)) return KEY_ONES;
  return sorted - (sorted < KEY_SIGN) + nan_rotation(order);
}

// The least word that any key can have.
FUNCTION word first_word(const key_order* order) {
  if (trues_tie(order) && order->flip != 0) return KEY_ONES - 1;
  return order->kind == ORDER_FLOAT_VALUES ? min((word)order->nan_word, nans_of_one_sign(order) + 1) : 0;
}

FUNCTION void set_grades(sieve* through, const key_order* order) {
  const bool floats = order->kind != ORDER_INTEGERS;
  through->signs = floats ? ~(word)0 / KEY_ONES * KEY_SIGN : 0;
  through->magnitudes = floats ? ~through->signs : 0;
  through->direction = order->flip & 1 ? ~(word)0 : 1;
  through->offset = ((word)order->flip + (floats ? KEY_SIGN + nan_rotation(order) : 0)) << GRADE_SHIFT;
  through->offset |= through->direction == 1 ? 0 : BELOW_GRADE;  // so that nothing borrows from the grade
}

FUNCTION void set_bound(sieve* through, const key_order* order, candidate bound) {
  set_grades(through, order);
  through->last_tie = bound.position;
  through->early_limit = last_grade(order, bound.sorted) << GRADE_SHIFT | BELOW_GRADE;
  through->late_limit = last_grade(order, bound.sorted - 1) << GRADE_SHIFT | BELOW_GRADE;
}

// Key `index` of a thread's loads, which stay in registers.
FUNCTION word pick_key(const key_vector* loads, u32 index) {
  word load[VECTOR_WORDS];
  UNROLL for (int i = 0; i < VECTOR_WORDS; ++i) load[i] = loads[0].words[i];
  UNROLL for (int j = 1; j < SIEVE_LOADS; ++j) {
    UNROLL for (int i = 0; i < VECTOR_WORDS; ++i) {
      load[i] = index >= j * VECTOR_KEYS ? loads[j].words[i] : load[i];
    }
  }
  const u32 byte = index * KEY_BYTES % SIEVE_LOAD_BYTES;
  word found = load[0];
  UNROLL for (int i = 1; i < VECTOR_WORDS; ++i) found = byte >= i * sizeof(word) ? load[i] : found;
  return found >> 8 * (byte % (u32)sizeof(word)) & KEY_ONES;
}

// Sifts a thread's loads, which start at `position` and lie a warp's loads apart, up to `end`. One limit
// serves a whole load. So a load that starts at or before `last_tie` keeps all its keys that have the bound's
// word, even those after it, which only admits a few more candidates.
// `valid` has a bit for each key of the loads.
FUNCTION void sift_vectors(const sieve* through, const key_vector* loads, u32 valid, u32 position, u32 end) {
  u32 passed = 0;
  UNROLL for (int j = 0; j < SIEVE_LOADS; ++j) {
    const word limit = limit_at(through, position + j * WARP * VECTOR_KEYS);
    u32 misses = ~0u;
    UNROLL for (int i = VECTOR_KEYS - 1; i >= 0; --i) {
      misses = append_above(misses, grade_in_vector(through, &loads[j], i), limit);
    }
    if (position + j * WARP * VECTOR_KEYS < end) passed |= ~misses << j * VECTOR_KEYS;
  }
  passed &= valid;
  if (passed == 0) return;

  u32 place = atomic_add(through->count, popcount(passed));
  ROLLED for (; passed != 0 && place < through->capacity; ++place) {
    const u32 index = 31 - clz(passed);
    passed ^= 1u << index;
    const candidate found = {position + index / VECTOR_KEYS * WARP * VECTOR_KEYS + index % VECTOR_KEYS,
                             pick_key(loads, index)};
    put_candidate(through->kept, place, found);
  }
}

// A bit for each key of a thread's loads, from a dense mask that starts where the vectors do.
FUNCTION u32 valid_in_vectors(__global const u8* valid, u32 first, u32 vectors) {
  pack bytes[SIEVE_LOADS];
  if (is_aligned(valid, VECTOR_KEYS)) {
    UNROLL for (int j = 0; j < SIEVE_LOADS; ++j) {
      bytes[j] = load_pack(valid + min(first + j * WARP, vectors - 1) * VECTOR_KEYS, VECTOR_KEYS);
    }
  } else {
    UNROLL for (int j = 0; j < SIEVE_LOADS; ++j) {
      bytes[j] =
          gather_vector(valid + min(first + j * WARP, vectors - 1) * VECTOR_KEYS, 1, 0, 0, 1, VECTOR_KEYS);
    }
  }
  u32 bits = 0;
  UNROLL for (int j = 0; j < SIEVE_LOADS; ++j) bits |= true_bytes(bytes[j], VECTOR_KEYS) << j * VECTOR_KEYS;
  return bits;
}

// Starts a chunk of up to four loads for each thread on its way to the cache, while the bound is found.
// Prefetching a longer one would only delay the loads of the sample.
FUNCTION void prefetch_short_chunk(const lane_chunk* chunk) {
  const u32 per_thread = 4 * VECTOR_KEYS;
  if (chunk->stride == 1 && chunk->length <= per_thread * block_threads() &&
      thread_index() * per_thread < chunk->length) {
    prefetch_line((__global const u8*)(chunk->keys + thread_index() * per_thread));
  }
}

FUNCTION void sift_chunk(sieve* through, const key_order* order, const lane_chunk* chunk, candidate bound) {
  set_bound(through, order, bound);
  // If the bound has the least word, no key after its position may pass. `late_limit` would wrap round
  // instead of saying so, and so the pass ends at that position.
  const bool ends_early = bound.sorted == first_word(order) && bound.position < chunk->length;
  const u32 length = ends_early ? bound.position + 1 : chunk->length;
  const bool dense = chunk->stride == 1 && (!chunk->masked || chunk->valid_stride == 1);
  const vector_split split = split_into_vectors((__global const u8*)chunk->keys, length, dense, KEY_BYTES);
  const u32 head = split.head, vectors = split.vectors;
  const u32 step = SIEVE_LOADS * block_threads();

  // The aligned middle of a dense chunk comes in vectors.
  ROLLED for (u32 first = warp_index() * WARP * SIEVE_LOADS + index_in_warp(); first < vectors;
              first += step) {
    key_vector loads[SIEVE_LOADS];
    UNROLL for (int j = 0; j < SIEVE_LOADS; ++j) {
      loads[j].whole = ((__global const uint4*)(chunk->keys + head))[min(first + j * WARP, vectors - 1)];
    }
    const u32 valid = chunk->masked ? valid_in_vectors(chunk->valid + head, first, vectors) : ~0u;
    sift_vectors(through, loads, valid, head + first * VECTOR_KEYS, head + split.in_vectors);
  }

  // Its two ends, or all of a strided chunk, come key by key.
  ROLLED for (u32 first = thread_index(); first < split.singles; first += SINGLE_LOADS * block_threads()) {
    candidate singles[SINGLE_LOADS];
    bool valid[SINGLE_LOADS];
    UNROLL for (int j = 0; j < SINGLE_LOADS; ++j) {
      singles[j].position = place_of_single(split, first + j * block_threads());
      singles[j].sorted = key_in(chunk, min(singles[j].position, length - 1));
      valid[j] = is_valid(chunk, min(singles[j].position, length - 1));
    }
    UNROLL for (int j = 0; j < SINGLE_LOADS; ++j) {
      const u32 position = singles[j].position;
      if (position >= length || !valid[j] ||
          grade_of(through, unfolded(through, singles[j].sorted) << GRADE_SHIFT) >
              limit_at(through, position))
        continue;
      const u32 place = atomic_inc(through->count);
      if (place < through->capacity) put_candidate(through->kept, place, singles[j]);
    }
  }
}
