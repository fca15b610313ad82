// The end of each of the benchmark's programs, after one file of kernels/. cuda/kernels.cu is its twin.

typedef struct {
  i64 number[JOB_NUMBERS];
  i64 offset[JOB_BUFFERS];  // in bytes
} job_arguments;

__kernel void visit_all(const job_arguments arguments, u64 count, __global u64* totals, __global u8* b0,
                        __global u8* b1, __global u8* b2, __global u8* b3, __global u8* b4, __global u8* b5) {
  job work = {{0}, {b0, b1, b2, b3, b4, b5}};
  for (int k = 0; k < JOB_NUMBERS; ++k) work.number[k] = arguments.number[k];
  for (int k = 0; k < JOB_BUFFERS; ++k) work.buffer[k] += arguments.offset[k];

  const u64 threads = get_local_size(0);
  const u64 share = (count / get_global_size(0) + 1) * threads;
  const u64 end = min(count, (u64)(get_group_id(0) + 1) * share);
  u64 total = 0;
  for (u64 i = get_group_id(0) * share + get_local_id(0); i < end; i += threads) total += visit(i, &work);
  // A repeated launch leaves no dirty line in the cache.
  if (totals[get_global_id(0)] != total) totals[get_global_id(0)] = total;
}
