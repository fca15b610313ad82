// The tags and probes of a *tally*, the hash table with double hashing in which `unique` counts keys; see
// unique.h.

#pragma parameters KEY_BYTES

#include "kernels/order/key_order.cl"
#include "kernels/table/unique/unique.h"

// A key that finds no slot in this many probes has overflowed the tally, which is then about 70% full.
enum { MOST_PROBES = 24, TAG_HALVES = sizeof(word) / 4 };

// Turns a word into its tag, or a tag back into its word. A 32-bit half of 0 marks an empty slot, so a tag
// with such a half cannot be kept, and counts as an overflow. The constant makes sure that this hits rare
// keys, and not common ones such as 0.
FUNCTION word flip_tag(word sorted) { return sorted ^ (word)upsample(0xB5297A4Du, 0x68E31DA4u); }

FUNCTION u32 tag_half(word tag, int half_index) { return (u32)((u64)tag >> 32 * half_index); }
FUNCTION bool can_be_kept(word tag) { return tag_half(tag, 0) != 0 && tag_half(tag, TAG_HALVES - 1) != 0; }

FUNCTION u32 hash_of_tag(word tag) { return tag_half(tag, 0) * 0x9E3779B1u + tag_half(tag, 1) * 0x85EBCA6Bu; }
FUNCTION u32 home_slot(word tag, u32 slot_bits) { return hash_of_tag(tag) >> (32 - slot_bits); }

FUNCTION u32 next_slot(word tag, u32 slot, u32 slot_bits) {
  const u32 hash = hash_of_tag(tag);
  return (slot + ((hash ^ hash >> 15) * 0xC2B2AE35u >> (32 - slot_bits) | 1)) & ((1u << slot_bits) - 1);
}

// The tally in global memory.
typedef struct {
  __global word* tags;
  __global u32* counts;
  __global u32* firsts;
  __global u32* ranks;
  __global word* listed;
} whole_tally;

FUNCTION whole_tally tally_after(const tally_arguments* a, __global tally_header* header) {
  const tally_layout at = lay_out_tally(a->slot_bits, sizeof(word), a->keeps_firsts);
  __global u8* start = (__global u8*)(header + 1);
  const whole_tally found = {(__global word*)start, (__global u32*)(start + at.counts),
                             (__global u32*)(start + at.firsts), (__global u32*)(start + at.ranks),
                             (__global word*)(start + at.listed)};
  return found;
}
