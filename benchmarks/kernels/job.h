// What the host and the benchmark's kernels agree on. It compiles as C++, CUDA and OpenCL C.

#ifndef LANESORT_BENCH_JOB_H
#define LANESORT_BENCH_JOB_H

enum { JOB_NUMBERS = 12, JOB_BUFFERS = 6 };

// The most axes of a strided input, whose extents and strides must fit among a job's numbers.
enum { STRIDED_RANK = 5 };

// A kernel is given an element type as one of these plus its width in bytes.
enum { UNSIGNED_TYPE = 0, SIGNED_TYPE = 32, BOOL_TYPE = 64, FLOAT_TYPE = 96, BRAIN_FLOAT_TYPE = 128 };

// docs/benchmark.md defines each.
#define HARD_DISTRIBUTIONS(X) \
  X(sorted) X(reversed) X(equal) X(sixteen) X(zipf) X(lognormal) X(zeros) X(masked) X(prefix) X(periodic)
#define DISTRIBUTIONS(X) \
  HARD_DISTRIBUTIONS(X) X(random) X(uniform) X(million) X(positions) X(peaked) X(crowds)
// clang-format off
#define ORDINARY_DISTRIBUTIONS(X) \
  X(prices) X(some_zeros) X(normal) X(clipped) X(relu) X(sentinel) \
  X(nans) X(spikes) X(outliers) X(padded) X(cauchy) X(exponential) \
  X(probabilities) X(saturated) X(repeats) X(tiled) X(duplicates) X(quantized) \
  X(zipf_ranks) X(zipf_hashed) X(categories) X(flags) X(ratings) X(counts) \
  X(sine) X(noisy_sine) X(chirp) X(sawtooth) X(square) X(decay) \
  X(walk) X(image) X(depth_map) X(distances) X(clusters) X(clustered_ids) \
  X(splats) X(morton) X(bursts) X(shuffled_bursts) X(nearly_sorted) X(appended) \
  X(sorted_runs) X(organ_pipe) X(columns) X(records) X(rgba)
// clang-format on

#define DISTRIBUTION_ENUMERATOR(name) fill_##name,
enum { DISTRIBUTIONS(DISTRIBUTION_ENUMERATOR) ORDINARY_DISTRIBUTIONS(DISTRIBUTION_ENUMERATOR) };

// The key that plant.cl puts where a sampler reads.
enum { PLANT_LEAST, PLANT_GREATEST, PLANT_RANDOM };

// The ids of fill_ids.cl: drawn from a number of them, that many runs, or all different and of that many
// bits.
enum { IDS_DRAWN, IDS_IN_RUNS, IDS_DISTINCT };

// The sums of check_unique.cl.
enum { SUM_OF_KEYS, SUM_OF_COUNTED_KEYS, SUM_OF_HEADS, SUM_OF_DISORDERS, SUM_OF_WRONG_PLACES };

#endif
