// The last pass of group_norm. Parameters: WIDE, and those of reals.cl.

#include "moments.cl"
#include "normalize.h"

enum { SPAN = LANESORT_SHARE_SPAN(BYTES, WIDE), ACCESSES = LANESORT_SHARE_ACCESSES(BYTES, WIDE) };

#include "shares.cl"

// y = (x - centre) * factor + shift. Subtracting first keeps the digits of x that a large mean would round
// off.
typedef struct {
  real centre, factor, shift;
} line;

FUNCTION line line_of(const normalize_arguments* a, __global const summary* groups, __global const u8* scale,
                      __global const u8* bias, i64 channel) {
  const u64 group = ((u64)channel | a->group_channels) >> 31 ? (u64)channel / a->group_channels
                                                             : quotient((u32)channel, a->by_group_channels);
  const summary found = groups[group];
  line made = {found.mean_high, found.spread, 0};
  if (scale) {
    made.factor *= widened(load_pack(scale + channel * a->scale_stride * BYTES, BYTES));
    made.shift = widened(load_pack(bias + channel * a->bias_stride * BYTES, BYTES));
  }
  made.shift -= found.mean_low * made.factor;
  return made;
}

FUNCTION pack normalized(pack elements, const line* lines, const bool silu) {
  pack results = pack_of(0);
  UNROLL for (int j = 0; j < SPAN; ++j) {
    const real y =
        (widened(element_at(elements, j, BYTES, SPAN)) - lines[j].centre) * lines[j].factor + lines[j].shift;
    append_element(&results, j, rounded(silu ? y * logistic(y) : y), BYTES, SPAN);
  }
  return results;
}

FUNCTION void run(const normalize_arguments* a, __local u32* spare, __local void* shared,
                  __global const u8* x, __global u8* out, __global const summary* groups,
                  __global const u8* scale, __global const u8* bias) {
  // Backwards, because the cache still holds what the first pass read last.
  const sharing* s = &a->shares;
  const share mine = share_of(s, grid_blocks() - 1 - block_index());
  if (mine.count == 0) return;

  line lines[SPAN];
  UNROLL for (int j = 0; j < SPAN; ++j) {
    const i64* stride = s->shape.axis[1].stride;
    if (j > 0 && !s->across) {
      lines[j] = lines[0];
    } else {
      lines[j] = line_of(a, groups + mine.first.of[2] + j * stride[2], scale, bias,
                         mine.first.of[3] + j * stride[3]);
    }
  }

  i64 from = mine.first.of[0], to = mine.first.of[1];
  ROLLED for (u32 done = 0; done < mine.count; done += ACCESSES) {
    pack loaded[ACCESSES] = {{0}};
    UNROLL for (int i = 0; i < ACCESSES; ++i, from += mine.step.of[0]) {
      if (i < mine.count - done) loaded[i] = load_span(x + from * BYTES, 1, BYTES, SPAN);
    }
    UNROLL for (int i = 0; i < ACCESSES; ++i, to += mine.step.of[1]) {
      if (i >= mine.count - done) continue;
      store_span(out + to * BYTES,
                 a->silu ? normalized(loaded[i], lines, true) : normalized(loaded[i], lines, false), BYTES,
                 SPAN);
    }
  }
}
