#pragma once

// From a word to its bucket, under a segment's rule. Parameters: KEY_BYTES, ITEMS.

#include "chunks.cl"
#include "spans.cl"

// A fine position counts in 2^-FINE_BITS of a bucket. A cell's word has its first fine position in the upper
// half, and their number in the lower.
enum { FINE_BITS = 7 };

FUNCTION __global segment_rule* rule_of(const partition_arguments* a, __global u8* rules, u32 segment) {
  const u64 bytes = sizeof(segment_rule) + (sizeof(bucket_rule) << a->bucket_bits) + 4 * a->curve_cells;
  return (__global segment_rule*)(rules + segment * bytes);
}

FUNCTION __global bucket_rule* bucket_rules(__global segment_rule* rule) {
  return (__global bucket_rule*)(rule + 1);
}

FUNCTION __global u32* curve_of(const partition_arguments* a, __global segment_rule* rule) {
  return (__global u32*)(bucket_rules(rule) + (1u << a->bucket_bits));
}

// Also copies the rule's search tree or curve to `table` in shared memory, so a barrier must follow.
FUNCTION segment_rule load_rule(const partition_arguments* a, __global u8* rules, u32 segment,
                                __local void* table) {
  segment_rule loaded = {0, BY_DIGIT, 0, 0, 0};
  if (!rules) return loaded;
  __global segment_rule* rule = rule_of(a, rules, segment);
  loaded = *rule;
  if (loaded.method == BY_SPLITTERS && thread_index() >> a->bucket_bits == 0) {
    ((__local word*)table)[thread_index()] = (word)bucket_rules(rule)[thread_index()].splitter;
  }
  for (u32 i = thread_index(); loaded.method == BY_CURVE && i < a->curve_cells; i += block_threads()) {
    FETCH((__local u32*)table + i, curve_of(a, rule) + i);
  }
  wait_for_fetches();
  return loaded;
}

FUNCTION u32 distance_in_range(segment_rule rule, word key) {
  const word distance = max(key, (word)rule.low) - (word)rule.low;
  return sizeof(word) == 4 ? (u32)distance : (u32)min((u64)distance >> rule.shift, (u64)rule.span);
}

FUNCTION u32 bucket_in_range(const partition_arguments* a, segment_rule rule, word key) {
  return min(mul_hi(distance_in_range(rule, key), rule.multiplier), (1u << a->bucket_bits) - 1);
}

// The cell in the upper half, and how far into it the word lies in the lower.
FUNCTION u64 place_in_cells(segment_rule rule, word key) {
  return (u64)min(distance_in_range(rule, key), rule.span) * rule.multiplier;
}

FUNCTION u32 fine_position_on_curve(segment_rule rule, __local const u32* curve, word key) {
  const u64 place = place_in_cells(rule, key);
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

FUNCTION void classify(const partition_arguments* a, segment_rule rule, __local const void* table,
                       const word* words, u32* bucket) {
  const u32 last = (1u << a->bucket_bits) - 1;
  const word low = (word)rule.low;
  if (rule.method == BY_RANGE) {
    UNROLL for (int j = 0; j < ITEMS; ++j) bucket[j] = bucket_in_range(a, rule, words[j]);
  } else if (rule.method == BY_DIGIT) {
    UNROLL for (int j = 0; j < ITEMS; ++j) bucket[j] = (u32)(words[j] >> a->digit_shift) & last;
  } else if (rule.method == BY_ONE_KEY) {
    UNROLL for (int j = 0; j < ITEMS; ++j) bucket[j] = words[j] > low ? last : (words[j] == low) & (low != 0);
  } else if (rule.method == BY_CURVE) {
    UNROLL for (int j = 0; j < ITEMS; ++j) {
      bucket[j] = fine_position_on_curve(rule, (__local const u32*)table, words[j]) >> FINE_BITS;
    }
  } else {
    search_tree((__local const u8*)table, a->bucket_bits, words, bucket);
  }
}
