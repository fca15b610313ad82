// Plants keys at the same places of each lane of a dense array. The places of a second pass get the key next
// to that of the first. Numbers: type, which key, seed, lane length, lane stride, places, the array's size.
// Buffers: the array, and the places as sampled_places.hpp gives them.

FUNCTION u64 visit(u64 i, const job* work) {
  const i64 type = work->number[0];
  const u64 length = work->number[3], stride = work->number[4], places = work->number[5];
  const u64 entry = ((__global const u64*)work->buffer[1])[i % places];
  const u64 lane = i / places, pass = entry % 2;
  const u64 at = (lane / stride * length + entry / 2) * stride + lane % stride;
  if (at >= (u64)work->number[6]) return 0;

  // Negative floats climb as their bits fall.
  u64 key = is_float(type) ? least_key(type) - pass : least_key(type) + pass;
  if (work->number[1] == PLANT_GREATEST) key = greatest_key(type) - pass;
  if (work->number[1] == PLANT_RANDOM) key = random_key(hash(hash(~work->number[2]) + at), type);
  store(work->buffer[0], type, at, kind_of(type) == BOOL_TYPE ? key & 1 : key);
  return 0;
}
