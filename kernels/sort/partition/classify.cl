// From a word to its bucket, under its parent's classifier.

#pragma parameters KEY_BYTES ITEMS

#include "kernels/order/key_order.cl"
#include "kernels/sort/partition/chunks.cl"

// A fine position counts in 2^-FINE_BITS of a bucket. A cell's u32 has its first fine position in the upper
// half, and their number in the lower.
enum { FINE_BITS = 7 };

FUNCTION __global classifier* classifier_of(const partition_arguments* a, __global u8* classifiers,
                                            u32 parent) {
  return (__global classifier*)(classifiers + (u64)parent * classifier_bytes(a->bucket_bits, a->curve_cells));
}

FUNCTION __global splitter_entry* splitters_of(__global classifier* chosen) {
  return (__global splitter_entry*)(chosen + 1);
}

FUNCTION __global u32* curve_of(const partition_arguments* a, __global classifier* chosen) {
  return (__global u32*)(splitters_of(chosen) + (1u << a->bucket_bits));
}

FUNCTION classifier load_classifier(const partition_arguments* a, __global u8* classifiers, u32 parent) {
  classifier loaded = {0, BY_DIGIT, 0, 0, 0};
  if (classifiers) loaded = *classifier_of(a, classifiers, parent);
  return loaded;
}

// Starts to copy the classifier's search tree or curve to `table` in shared memory. `wait_for_fetches` and a
// barrier must follow.
FUNCTION void fetch_table(const partition_arguments* a, __global u8* classifiers, u32 parent, u32 method,
                          __local void* table) {
  __global classifier* chosen = classifier_of(a, classifiers, parent);
  if (method == BY_SPLITTERS && thread_index() >> a->bucket_bits == 0) {
    ((__local word*)table)[thread_index()] = (word)splitters_of(chosen)[thread_index()].splitter;
  }
  for (u32 i = thread_index(); method == BY_CURVE && i < a->curve_cells; i += block_threads()) {
    FETCH((__local u32*)table + i, curve_of(a, chosen) + i);
  }
}

FUNCTION u32 distance_in_range(classifier chosen, word key) {
  const word distance = max(key, (word)chosen.low) - (word)chosen.low;
  return sizeof(word) == 4 ? (u32)distance : (u32)min((u64)distance >> chosen.shift, (u64)chosen.reach);
}

FUNCTION u32 bucket_in_range(const partition_arguments* a, classifier chosen, word key) {
  return min(mul_hi(distance_in_range(chosen, key), chosen.multiplier), (1u << a->bucket_bits) - 1);
}

// The cell in the upper half, and how far into it the word lies in the lower.
FUNCTION u64 place_in_cells(classifier chosen, word key) {
  return (u64)min(distance_in_range(chosen, key), chosen.reach) * chosen.multiplier;
}

FUNCTION u32 fine_position_on_curve(classifier chosen, __local const u32* curve, word key) {
  const u64 place = place_in_cells(chosen, key);
  const u32 cell = curve[(u32)(place >> 32)];
  return (cell >> 16) + mul_hi((u32)place, cell & 0xFFFF);
}

// Nodes go by their offsets in bytes, which saves an instruction a level.
FUNCTION void search_tree(__local const u8* tree, u32 levels, const word* words, u32* bucket) {
  const u32 node = sizeof(word);
  const word root = *(__local const word*)(tree + node);
  UNROLL for (int j = 0; j < ITEMS; ++j) bucket[j] = words[j] > root ? 3 * node : 2 * node;
  ROLLED for (u32 level = 1; level < levels; ++level) {
    UNROLL for (int j = 0; j < ITEMS; ++j) {
      const word splitter = *(__local const word*)(tree + bucket[j]);
      bucket[j] *= 2;
      if (words[j] > splitter) bucket[j] += node;
    }
  }
  UNROLL for (int j = 0; j < ITEMS; ++j) bucket[j] = bucket[j] / node - (1u << levels);
}

FUNCTION void classify(const partition_arguments* a, classifier chosen, __local const void* table,
                       const word* words, u32* bucket) {
  const u32 last = (1u << a->bucket_bits) - 1;
  const word low = (word)chosen.low;
  if (chosen.method == BY_RANGE) {
    UNROLL for (int j = 0; j < ITEMS; ++j) bucket[j] = bucket_in_range(a, chosen, words[j]);
  } else if (chosen.method == BY_DIGIT) {
    UNROLL for (int j = 0; j < ITEMS; ++j) bucket[j] = (u32)(words[j] >> a->digit_shift) & last;
  } else if (chosen.method == BY_ONE_KEY) {
    UNROLL for (int j = 0; j < ITEMS; ++j) bucket[j] = words[j] > low ? last : (words[j] == low) & (low != 0);
  } else if (chosen.method == BY_CURVE) {
    UNROLL for (int j = 0; j < ITEMS; ++j) {
      bucket[j] = fine_position_on_curve(chosen, (__local const u32*)table, words[j]) >> FINE_BITS;
    }
  } else {
    search_tree((__local const u8*)table, a->bucket_bits, words, bucket);
  }
}
