// What the host and the benchmark's kernels agree on. It compiles as C++, CUDA and OpenCL C.

#ifndef LANESORT_BENCH_JOB_H
#define LANESORT_BENCH_JOB_H

enum { JOB_NUMBERS = 12, JOB_BUFFERS = 6 };

// A kernel is given an element type as one of these plus its width in bytes.
enum { UNSIGNED_TYPE = 0, SIGNED_TYPE = 32, BOOL_TYPE = 64, FLOAT_TYPE = 96, BRAIN_FLOAT_TYPE = 128 };

// docs/benchmark.md defines each.
#define HARD_DISTRIBUTIONS(X) \
  X(sorted) X(reversed) X(equal) X(sixteen) X(zipf) X(lognormal) X(zeros) X(masked) X(prefix) X(periodic)
#define DISTRIBUTIONS(X) HARD_DISTRIBUTIONS(X) X(random) X(uniform) X(million) X(positions)

#define DISTRIBUTION_ENUMERATOR(name) fill_##name,
enum { DISTRIBUTIONS(DISTRIBUTION_ENUMERATOR) };

#endif
