// Makes element i of a dense array of data as users have them; docs/benchmark.md describes each kind.
// Numbers: type, distribution, seed, lane length, lane stride, variant. Buffer: the array.

typedef struct {
  i64 type;
  u64 variant;
  u64 seed;   // of the array
  u64 lane;   // the index of its first element
  u64 noise;  // of this element
  u64 position;
  u64 length;
} site;

// A parameter of a distribution: the usual value in variant 0, and else log-uniform between the bounds.
FUNCTION float varied(const site* s, float usual, float low, float high) {
  return s->variant == 0 ? usual : low * pow(high / low, fraction_of(hash(s->variant)));
}

FUNCTION u64 varied_count(const site* s, float usual, float low, float high) {
  return (u64)varied(s, usual, low, high);
}

// Noise that all elements share which name the same thing, in the whole array or in one lane.
FUNCTION u64 of_array(const site* s, u64 thing) { return hash(~s->seed + thing); }
FUNCTION u64 of_lane(const site* s, u64 thing) { return hash(hash(s->seed ^ s->lane) + thing); }

FUNCTION float centred_of(u64 noise) { return 2 * fraction_of(noise) - 1; }

// How far through its period a signal is. Each lane starts at another phase.
FUNCTION float phase_of(const site* s, u64 period) {
  return (float)((s->position + s->lane) % period) / (float)period;
}

// Noise between -1 and 1 that varies smoothly over 2^bits places.
FUNCTION float smooth_noise(u64 seed, u64 place, u32 bits) {
  const float left = centred_of(hash(seed + (place >> bits)));
  const float right = centred_of(hash(seed + (place >> bits) + 1));
  return left + (right - left) * (float)(place & low_bits(bits)) / (float)((u64)1 << bits);
}

// A picture between 0 and 1, with some grain. Its rows follow each other in the lane.
FUNCTION float picture(const site* s, u64 pixel, u64 channel) {
  const u64 width = varied_count(s, 1920, 28, 4096), x = pixel % width, y = pixel / width;
  const float above = smooth_noise(of_lane(s, 4 * (y / 128) + channel), x, 7);
  const float below = smooth_noise(of_lane(s, 4 * (y / 128 + 1) + channel), x, 7);
  const float light = 0.5f + 0.7f * (above + (below - above) * (float)(y % 128) / 128);
  return fmin(fmax(light + 0.01f * centred_of(s->noise), 0.0f), 1.0f);
}

// Rank k has a probability of about 1 / k^1.2; the constant makes the tail's sum right.
FUNCTION u64 zipf_rank(u64 noise) { return (u64)fmin(0.571f * pow(fraction_of(noise), -5.0f) + 0.5f, 1e18f); }

// The milliseconds since the first event. Events come in bursts of about a second, an hour or so apart.
FUNCTION u64 time_of_event(const site* s, u64 event) {
  const u64 size = varied_count(s, 5000, 50, 500000), burst = event / size;
  return burst * 3600000 + of_lane(s, burst) % 3000000 +
         event % size * (1 + of_lane(s, ~burst) % 2000) / size;
}

// Wide types count milliseconds since 1970, 32-bit integers seconds, and the rest hours from the first event.
FUNCTION u64 time_key(u64 milliseconds, i64 type) {
  if (bits_in(type) == 64) return whole_key(1700000000000L + (i64)milliseconds, type);
  if (is_float(type)) return float_key((float)milliseconds / 3.6e6f, type, 0);
  return bits_in(type) == 32 ? 1700000000 + milliseconds / 1000 : milliseconds / 3600000;
}

// One of 2^15 screen tiles, the central ones more often, over the bits of a positive float.
FUNCTION u64 splat_key(u64 noise, i64 type) {
  const u64 more = hash(noise);
  const u64 tile = (more % 128 + (more >> 8) % 129) * 128 + (more >> 16) % 64 + (more >> 32) % 65;
  const float depth = 0.2f + exp(1.5f + 0.7f * normal_of(noise));
  if (is_float(type)) return float_key((float)tile + depth / (depth + 5), type, 0);
  const u64 key = tile << 32 | as_uint(depth);
  return bits_in(type) == 64 ? key : key >> (47 - bits_in(type));
}

// The Z-order code of a point near a circle, on a grid of 2^15 by 2^15.
FUNCTION i64 morton_code(u64 noise) {
  const float angle = 2 * fraction_of(noise), radius = 12000 + 300 * normal_of(hash(noise));
  const u64 x = (u64)(16384 + radius * cospi(angle)), y = (u64)(16384 + radius * cospi(angle - 0.5f));
  u64 code = 0;
  for (u32 bit = 0; bit < 15; ++bit) code |= (x >> bit & 1) << 2 * bit | (y >> bit & 1) << (2 * bit + 1);
  return (i64)code;
}

// The kinds that are measurements, mostly of a size near 1.
FUNCTION float measurement(i64 distribution, const site* s) {
  const u64 other = hash(s->noise + 1), place = s->position;
  const float normal = normal_of(s->noise), chance = fraction_of(other);
  const float along = (float)place / (float)s->length;
  switch (distribution) {
    case fill_clipped: return fmin(fmax(normal, -varied(s, 2, 0.5f, 3)), varied(s, 2, 0.5f, 3));
    case fill_relu: return fmax(normal, 0.0f);
    case fill_sentinel: return chance < varied(s, 0.2f, 0.002f, 0.7f) ? -1.0f : exp(normal);
    case fill_spikes:
      return chance < 0.4f ? normal_of(of_array(s, (other >> 32) % varied_count(s, 5, 2, 500))) : normal;
    case fill_outliers:
      return chance < varied(s, 0.001f, 0.00001f, 0.05f) ? 1000 * normal : 1 + 0.01f * normal;
    case fill_padded: return along <= fraction_of(of_lane(s, 0)) ? normal : 0.0f;
    case fill_cauchy: return normal / (fabs(normal_of(other)) + 1e-6f);
    case fill_exponential: return fabs(log(chance));
    case fill_probabilities: return exp(3 * normal - 9);
    case fill_saturated: return 1 / (1 + exp(fmin(varied(s, 12, 3, 40) * normal, 80.0f)));
    case fill_repeats: return normal_of(of_lane(s, place / varied_count(s, 64, 2, 5000)));
    case fill_tiled: return normal_of(of_lane(s, place % varied_count(s, 5000, 3, 100000)));
    case fill_duplicates: return normal_of(of_lane(s, other % (s->length / varied_count(s, 4, 2, 5000) + 1)));
    case fill_quantized: return floor(normal * varied(s, 16, 1, 1000) + 0.5f) / varied(s, 16, 1, 1000);
    case fill_sine: return cospi(2 * phase_of(s, varied_count(s, 1000, 7, 50000)) - 0.5f);
    case fill_noisy_sine: return cospi(2 * phase_of(s, varied_count(s, 441, 7, 50000))) + 0.02f * normal;
    case fill_chirp: return cospi(varied(s, 2000, 10, 100000) * along * along + centred_of(of_lane(s, 0)));
    case fill_sawtooth: return 2 * phase_of(s, varied_count(s, 4096, 7, 50000)) - 1;
    case fill_square:
      return (phase_of(s, varied_count(s, 200, 7, 50000)) < 0.5f ? 1.0f : -1.0f) + 1e-4f * normal;
    case fill_decay: return exp(-varied(s, 30, 3, 60) * along) * cospi(2 * phase_of(s, 97));
    case fill_walk: {
      float sum = 0;
      for (u32 bits = 0; bits <= 24; bits += 3) {
        sum += smooth_noise(of_lane(s, bits), place, bits) * exp2(0.5f * (float)bits - 11);
      }
      return sum;
    }
    case fill_image: return floor(255 * picture(s, place, 0)) / 255;
    case fill_depth_map: return fmin(0.5f + 5 * picture(s, place, 0), 3.5f);
    case fill_clusters: {
      const u64 cluster = of_array(s, other % varied_count(s, 20, 2, 2000));
      return 3 * centred_of(cluster) + exp2(-4 - 10 * fraction_of(cluster >> 32)) * normal;
    }
    case fill_nearly_sorted:
      return 6 * (chance < varied(s, 0.01f, 0.0001f, 0.2f) ? fraction_of(s->noise) : along) - 3;
    case fill_appended: return along < 0.9f ? 6 * along - 3 : normal;
    case fill_sorted_runs: {
      const u64 run = s->length / varied_count(s, 16, 2, 1000) + 1;
      return 6 * ((float)(place % run) + chance) / (float)run - 3;
    }
    case fill_organ_pipe: return 3 - 12 * fabs(along - 0.5f);
    case fill_columns: {
      const u64 column = of_array(s, place % varied_count(s, 4, 2, 17));
      return 2 * centred_of(column) + exp2(-12 * fraction_of(column >> 32)) * normal;
    }
    default: return normal;
  }
}

FUNCTION u64 ordinary_key(i64 distribution, const site* s) {
  const i64 type = s->type;
  const u64 noise = s->noise, other = hash(noise + 1), place = s->position;
  const float chance = fraction_of(other);
  i64 whole = 0;
  switch (distribution) {
    case fill_prices: {
      const float price = exp(3 + normal_of(noise));
      const bool rounded = chance < varied(s, 0.5f, 0.05f, 0.95f);
      if (is_float(type)) return rounded ? float_key(floor(price), type, 0) : float_key(price, type, noise);
      return rounded ? 100 * (u64)price : (u64)(100 * price);
    }
    case fill_some_zeros:
      if (chance < varied(s, 0.06f, 0.002f, 0.7f)) return 0;
      return is_float(type) ? float_key(centred_of(noise), type, noise) : noise;
    case fill_nans:
      if (chance >= varied(s, 0.05f, 0.002f, 0.7f)) return random_key(noise, type);
      return is_float(type) ? sign_of(type) - 1 : greatest_key(type);
    case fill_zipf_hashed: return random_key(of_array(s, zipf_rank(noise)), type);
    case fill_splats: return splat_key(noise, type);
    case fill_bursts: return time_key(time_of_event(s, place), type);
    case fill_shuffled_bursts: return time_key(time_of_event(s, noise % s->length), type);

    case fill_zipf_ranks: whole = (i64)zipf_rank(noise); break;
    case fill_categories: whole = (i64)(varied(s, 1000, 3, 100000) * chance * chance); break;
    case fill_flags: whole = chance < varied(s, 0.03f, 0.0001f, 0.5f); break;
    case fill_ratings: whole = 1 + (i64)(4.999f * sqrt(chance)); break;
    case fill_counts: whole = (i64)(varied(s, 10, 0.5f, 3000) * fabs(log(chance))); break;
    case fill_rgba: whole = place % 4 == 3 ? 255 : (i64)(255 * picture(s, place / 4, place % 4)); break;
    case fill_distances: {
      const u64 side = (u64)sqrt((float)s->length) + 1;
      const i64 x = (i64)(place % side) - (i64)(side / 2), y = (i64)(place / side) - (i64)(side / 2);
      whole = x * x + y * y;
      break;
    }
    case fill_clustered_ids: {
      const u64 cluster = of_array(s, other % varied_count(s, 1000, 5, 20000));
      whole = (i64)((cluster >> (bits_in(type) == 64 ? 12 : 32)) + noise % ((u64)256 << cluster % 9));
      break;
    }
    case fill_morton: whole = morton_code(noise); break;
    case fill_records:
      whole = (i64)(place % 3 == 0 ? place / 3 : place % 3 == 1 ? noise % 7 : noise >> 34);
      break;
    default: return measured_key(measurement(distribution, s), type);
  }
  return whole_key(whole, type);
}

FUNCTION u64 visit(u64 i, const job* work) {
  const i64 type = work->number[0];
  const u64 seed = hash(work->number[2]), length = work->number[3], stride = work->number[4];
  const u64 position = i / stride % length;
  const site here = {type,  (u64)work->number[5], seed, i - position * stride, hash(seed + i), position,
                     length};
  const u64 key = ordinary_key(work->number[1], &here);
  store(work->buffer[0], type, i, kind_of(type) == BOOL_TYPE ? key & 1 : key);
  return 0;
}
