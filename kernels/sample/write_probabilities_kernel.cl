// A warp turns some neighbouring groups of a lane's logits into probabilities, by the cut and the normalizer
// that `draw_token` left in the lane's `lane_verdict`.

#pragma parameters BYTES BFLOAT OUT_BYTES

#include "kernels/base/layout.cl"
#include "kernels/sample/logits.cl"
#include "kernels/warp/warp.cl"

typedef struct {
  __global const u8* logits;
  __global const u8* scratch;
  __global u8* out;
} probabilities_buffers;

FUNCTION void store_probabilities(const probabilities_arguments* a, __global u8* out, u32 position,
                                  const float* probabilities) {
  pack quad = pack_of(0);
  UNROLL for (int j = 0; j < QUAD; ++j) {
    const float value = probabilities[j];
    const u32 bits = OUT_BYTES == 4 ? float_bits(value) : BFLOAT ? to_bfloat16(value) : to_half(value);
    append_element(&quad, j, pack_of(bits), OUT_BYTES, QUAD);
  }
  if (a->stride == 1 && position + QUAD <= a->tokens.length) {
    __global u8* to = out + position * OUT_BYTES;
    if (is_aligned(to, QUAD * OUT_BYTES)) {
      store_in_passing(to, quad, QUAD * OUT_BYTES);
    } else {
      store_vector(to, quad, OUT_BYTES, QUAD);
    }
    return;
  }
  UNROLL for (int j = 0; j < QUAD; ++j) {
    if (position + j >= a->tokens.length) break;
    store_pack(out + (i64)(position + j) * a->stride * OUT_BYTES, element_at(quad, j, OUT_BYTES, QUAD),
               OUT_BYTES);
  }
}

enum { WAITS_ITSELF };

FUNCTION void run(const probabilities_arguments* a, probabilities_buffers buffers, __local u32* exchange,
                  __local u8* shared) {
  // The survey read the last tasks' logits last, so those come first, while the cache may still hold them.
  const u32 turn = block_index() * (block_threads() / WARP) + warp_index();
  if (turn >= a->tasks.count) return;
  const u32 task = a->tasks.count - 1 - turn, lane_index = quotient(task, a->tasks.by_lane);
  const u32 first = (task - lane_index * a->tasks.per_lane) * a->tasks.task_groups * GROUP_TOKENS;
  const u32 end = min(first + a->tasks.task_groups * GROUP_TOKENS, a->tokens.length);

  // Read what the survey found for the lane.
  __global const u8* scratch = buffers.scratch + (u64)lane_index * a->tokens.lane_bytes;
  __global const lane_rule* rule = (__global const lane_rule*)scratch;
  const logit_lane lane = logits_at(&a->tokens, buffers.logits, rule->offset[SAMPLING_LOGITS]);
  const temperature_scale draw_scale = rule->draw_scale;
  const item_format format = format_of(&a->tokens);
  __global u8* out = buffers.out + rule->offset[SAMPLING_OUT] * OUT_BYTES;

  // A task too goes backwards. Its first logits are loaded while `draw_token` runs.
  const u32 step = BATCH_QUADS * GROUP_TOKENS;
  u32 start = (end - 1) / step * step + index_in_warp() * QUAD;
  pack next[BATCH_QUADS];
  fetch_from_groups(&lane, start, next, BATCH_QUADS, true);
  wait_for_previous_launch();
  const lane_verdict verdict = *(__global const lane_verdict*)(scratch + lay_out_sampling(0).verdict);
  const weighing scale = weighing_of(draw_scale, verdict.best);

  // Weigh each token, and write 0 for those behind the cut.
  ROLLED for (; (i32)start >= (i32)first; start -= step) {
    pack held[BATCH_QUADS];
    UNROLL for (int i = 0; i < BATCH_QUADS; ++i) held[i] = next[i];
    if (start >= first + step) fetch_from_groups(&lane, start - step, next, BATCH_QUADS, true);
    UNROLL for (int i = 0; i < BATCH_QUADS; ++i) {
      const u32 position = start + i * GROUP_TOKENS;
      float logits[QUAD], values[QUAD];
      widen_quad(held[i], logits);
      distances_of(scale, logits, values, QUAD);
      UNROLL for (int j = 0; j < QUAD; ++j) {
        const float probability = exact_exp2(values[j] * scale.factor, WEIGHT_BITS) * verdict.normalizer;
        values[j] =
            token_item(format, word_of_logit(logits[j]), position + j) <= verdict.cut ? probability : 0.0f;
      }
      store_probabilities(a, out, position, values);
    }
  }
}
