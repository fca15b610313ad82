// Makes element i of a dense array.
// Numbers: type, distribution, seed, lane length, lane stride. Buffer: the array.

// Integers climb through their whole range, and floats from -4 to 4.
FUNCTION u64 climbing_key(u64 position, u64 length, i64 type) {
  if (is_float(type)) return float_key((float)position * (8.0f / (float)length) - 4.0f, type, 0);
  const u32 bits = kind_of(type) == BOOL_TYPE ? 1 : bits_in(type);
  return least_key(type) ^ (position * (~(u64)0 / length)) >> (64 - bits);
}

// The top 20 bits are those of 1.0, or five eighths of the bits of a narrow key.
FUNCTION u64 prefixed_key(u64 noise, i64 type) {
  const u64 varying = low_bits(bits_in(type) < 32 ? bits_in(type) * 3 / 8 : bits_in(type) - 20);
  return (number_key(1.0f, type, 0) & ~varying) | (noise & varying);
}

// One of 16 close values. About 20,000 keys of a lane lie near those, and 20,000 and 7,000 in two far places.
FUNCTION u64 crowded_key(u64 seed, u64 noise, u64 length, i64 type) {
  const u64 share = noise / 16 % max(length / 1000, (u64)160), top = (u64)1 << (bits_in(type) - 1);
  const u64 moved = share < 20   ? top >> (bits_in(type) < 32 ? 6 : 12)
                    : share < 40 ? top
                    : share < 47 ? top >> 7
                                 : 0;
  return prefixed_key(hash(seed + noise % 16), type) ^ moved;
}

// Twice a normal number, but five tokens of each row lie evenly from 12 to 18.
FUNCTION float peaked_logit(u64 noise, u64 seed, u64 row, u64 position, u64 length) {
  for (u32 peak = 0; peak < 5; ++peak) {
    if (position == hash(hash(~seed + row) + peak) % length) return 12.0f + 1.5f * (float)peak;
  }
  return 2.0f * normal_of(noise);
}

FUNCTION u64 draw(i64 distribution, i64 type, u64 seed, u64 i, u64 position, u64 length) {
  const u64 noise = hash(seed + i);
  const bool rare = hash(noise + 1) % 10 == 0;
  switch (distribution) {
    case fill_sorted: return climbing_key(position, length, type);
    case fill_reversed: return climbing_key(length - 1 - position, length, type);
    case fill_equal: return random_key(hash(seed), type);
    case fill_sixteen: return random_key(hash(seed + noise % 16), type);
    case fill_zipf: {
      const float octaves = bits_in(type) < 32 ? (float)(bits_in(type) - 1) : 24.0f;
      return number_key(floor(exp2(octaves * fraction_of(noise))), type, 0);
    }
    case fill_lognormal: {
      const float median = is_float(type) ? 1.0f : (float)((u64)1 << bits_in(type) / 2);
      return number_key(median * exp(2.0f * normal_of(noise)), type, hash(noise));
    }
    case fill_zeros: return rare ? random_key(noise, type) : 0;
    case fill_masked: return rare ? random_key(noise, type) : least_key(type);
    case fill_prefix: return prefixed_key(noise, type);
    case fill_crowds: return crowded_key(seed, noise, length, type);
    case fill_periodic: return random_key(hash(seed + position % 1024), type);
    case fill_uniform: return is_float(type) ? float_key(fraction_of(noise), type, noise) : noise;
    case fill_million: return is_float(type) ? float_key((float)(noise % 1000000), type, 0) : noise % 1000000;
    case fill_positions: return position;
    case fill_peaked: return number_key(peaked_logit(noise, seed, i / length, position, length), type, 0);
    default: return random_key(noise, type);
  }
}

FUNCTION u64 visit(u64 i, const job* work) {
  const i64 type = work->number[0];
  const u64 length = work->number[3];
  const u64 key = draw(work->number[1], type, hash(work->number[2]), i, i / work->number[4] % length, length);
  store(work->buffer[0], type, i, kind_of(type) == BOOL_TYPE ? key & 1 : key);
  return 0;
}
