#pragma once

// From a word to its bucket, under a segment's rule. Parameters: KEY_BYTES, ITEMS.

#include "chunks.cl"
#include "linear_map.cl"
#include "spans.cl"

// A range is cut finer than into buckets, which keeps the map's multiplier precise.
enum { FINE_BITS = 7 };

typedef struct {
  u32 method;
  word low;
  word high;
  linear_map map;
} classifier;

FUNCTION __global segment_rule* rule_of(const partition_arguments* a, __global u8* rules, u32 segment) {
  return (__global segment_rule*)(rules + segment * ((u64)sizeof(segment_rule) +
                                                     (sizeof(bucket_rule) << a->bucket_bits)));
}

FUNCTION __global bucket_rule* bucket_rules(__global segment_rule* rule) {
  return (__global bucket_rule*)(rule + 1);
}

// Also copies the search tree to shared memory, so a barrier must follow.
FUNCTION classifier load_classifier(const partition_arguments* a, __global u8* rules, u32 segment,
                                    __local word* tree) {
  classifier c = {BY_DIGIT, 0, 0, {0, 0, 0}};
  if (!rules) return c;
  __global segment_rule* rule = rule_of(a, rules, segment);
  if (thread_index() >> a->bucket_bits == 0)
    tree[thread_index()] = (word)bucket_rules(rule)[thread_index()].splitter;
  c.method = rule->method;
  c.low = (word)rule->low;
  c.high = (word)rule->high;
  c.map.shift = rule->shift;
  c.map.multiplier = rule->multiplier;
  c.map.base = c.low << c.map.shift;
  return c;
}

FUNCTION u32 bucket_in_range(classifier c, word key) {
  return bin_of(c.map, stretched(c.map, min(max(key, c.low), c.high))) >> FINE_BITS;
}

FUNCTION void classify(const partition_arguments* a, classifier c, __local const word* tree,
                       const word* words, u32* bucket) {
  if (c.method == BY_RANGE) {
    UNROLL for (int j = 0; j < ITEMS; ++j) bucket[j] = bucket_in_range(c, words[j]);
  } else if (c.method == BY_ONE_KEY) {
    const u32 last = (1u << a->bucket_bits) - 1;
    UNROLL for (int j = 0; j < ITEMS; ++j) bucket[j] =
        words[j] > c.low ? last : (words[j] == c.low) & (c.low != 0);
  } else if (c.method == BY_DIGIT) {
    UNROLL for (int j = 0; j < ITEMS; ++j) bucket[j] =
        (u32)(words[j] >> a->digit_shift) & ((1u << a->bucket_bits) - 1);
  } else {
    // Nodes go by their offsets in bytes, which saves an instruction a level.
    const u32 node = sizeof(word);
    const word root = tree[1];
    UNROLL for (int j = 0; j < ITEMS; ++j) bucket[j] = words[j] > root ? 3 * node : 2 * node;
    ROLLED for (u32 level = 1; level < a->bucket_bits; ++level) {
      UNROLL for (int j = 0; j < ITEMS; ++j) {
        const word splitter = *(__local const word*)((__local const u8*)tree + bucket[j]);
        bucket[j] *= 2;
        if (words[j] > splitter) bucket[j] += node;
      }
    }
    UNROLL for (int j = 0; j < ITEMS; ++j) bucket[j] = bucket[j] / node - (1u << a->bucket_bits);
  }
}
