// One thread writes the first k words of each of some lanes and their positions, in the lane's order. Slots
// that no key fills get the greatest word and position.

#pragma parameters KEY_BYTES

#pragma instantiate "kernels/select/serial/candidates.cl" with SPACE = __global

typedef struct {
  __global const key_bits* keys;
  __global const i32* lengths;
  __global const u8* valid;
  __global word* candidate_words;
  __global u32* candidate_positions;
  __global key_bits* words_out;
  __global u32* positions_out;
} serial_collect_buffers;

FUNCTION void run(const serial_collect_arguments* a, serial_collect_buffers buffers, __local u32* exchange,
                  __local void* shared) {
  const selection* s = &a->select;
  const u32 k = (u32)s->k;
  candidate_list list = {buffers.candidate_words + block_index() * a->room,
                         buffers.candidate_positions + block_index() * a->room, 0};
  ROLLED for (u64 lane = block_index(); lane < a->lanes; lane += grid_blocks()) {
    lane_chunk chunk = chunk_of_lane(s, buffers.keys, locate_lane(&s->shape, lane),
                                     length_of_lane(s, buffers.lengths, lane), 0, ~0u);
    mask_chunk(&chunk, s, buffers.valid, lane, 0);
    gather_candidates(&list, &s->order, &chunk, k, 0, a->sieve);
    ROLLED for (u32 slot = 0; slot < k; ++slot) {
      buffers.words_out[lane * k + slot] = (key_bits)(slot < list.count ? list.words[slot] : KEY_ONES);
      buffers.positions_out[lane * k + slot] = slot < list.count ? list.positions[slot] : ~0u;
    }
  }
}
