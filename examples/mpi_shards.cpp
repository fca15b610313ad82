// Top-k and a sample sort of keys that are spread over MPI ranks, with lanesort doing each rank's work. Data
// passes between ranks through the host, so MPI need not know about GPUs. Rank 0 checks both results against
// one call on all the keys. Run it as `mpiexec -n 4 mpi_shards`; LANESORT_DEVICE gives a rank its device.

#include <mpi.h>
#include <lanesort/lanesort.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

namespace ls = lanesort;

namespace {

using numbers = std::vector<std::int64_t>;

constexpr int shard_size = 50'000;
constexpr int k = 100;
constexpr int samples_per_rank = 64;

struct world {
  int rank = 0;
  int size = 0;
  ls::queue q;
};

// Sends every rank the next `counts[rank]` numbers, and returns what arrives, in the order of the senders.
numbers all_to_all(const numbers& sent, const std::vector<int>& counts) {
  std::vector<int> incoming(counts.size()), starts(counts.size()), places(counts.size());
  MPI_Alltoall(counts.data(), 1, MPI_INT, incoming.data(), 1, MPI_INT, MPI_COMM_WORLD);
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  std::exclusive_scan(incoming.begin(), incoming.end(), places.begin(), 0);
  const int total = places.back() + incoming.back();
  numbers received(static_cast<std::size_t>(total));
  MPI_Alltoallv(sent.data(), counts.data(), starts.data(), MPI_INT64_T, received.data(), incoming.data(),
                places.data(), MPI_INT64_T, MPI_COMM_WORLD);
  return received;
}

numbers gather_on_rank_0(const world& w, const numbers& own) {
  std::vector<int> counts(static_cast<std::size_t>(w.size));
  counts[0] = static_cast<int>(own.size());
  return all_to_all(own, counts);
}

// Every rank must bring as many numbers as the others.
numbers gather_everywhere(const world& w, const numbers& own) {
  numbers all(own.size() * static_cast<std::size_t>(w.size));
  const int count = static_cast<int>(own.size());
  MPI_Allgather(own.data(), count, MPI_INT64_T, all.data(), count, MPI_INT64_T, MPI_COMM_WORLD);
  return all;
}

numbers sorted(const world& w, const numbers& keys) {
  const ls::array<std::int64_t> on_device = ls::upload(w.q, keys);
  ls::sort(w.q, on_device, on_device);
  return ls::download(w.q, on_device);
}

// The global indices of the k largest keys, which are among the shards' own k largest. Candidates arrive in
// the order of the ranks, so ties still go to the lower index.
numbers top_k_of_shards(const world& w, const numbers& shard) {
  const ls::array<std::int64_t> best(w.q, {k}), indices(w.q, {k});
  ls::top_k(w.q, ls::upload(w.q, shard), best, indices);
  ls::add(w.q, indices, ls::upload(w.q, numbers{std::int64_t{w.rank} * shard_size}), indices);

  const numbers candidates = gather_everywhere(w, ls::download(w.q, best));
  const numbers their_indices = gather_everywhere(w, ls::download(w.q, indices));
  ls::top_k_by_key(w.q, ls::upload(w.q, candidates), ls::upload(w.q, their_indices), best, indices);
  return ls::download(w.q, indices);
}

// This rank's part of the sorted whole. Equal keys meet on one rank, so a very common key unbalances the
// parts.
numbers sample_sort(const world& w, const numbers& shard) {
  const numbers own = sorted(w, shard);
  numbers samples;
  for (std::size_t i = 0; i < samples_per_rank; ++i)
    samples.push_back(own[i * own.size() / samples_per_rank]);
  samples = sorted(w, gather_everywhere(w, samples));

  std::vector<int> counts;
  auto begin = own.begin();
  for (int next = 1; next <= w.size; ++next) {
    const auto end = next == w.size
                         ? own.end()
                         : std::lower_bound(begin, own.end(), samples.begin()[next * samples_per_rank]);
    counts.push_back(static_cast<int>(end - begin));
    begin = end;
  }
  return sorted(w, all_to_all(own, counts));
}

bool run() {
  world w;
  MPI_Comm_rank(MPI_COMM_WORLD, &w.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &w.size);

  std::mt19937 engine(static_cast<unsigned>(w.rank));
  numbers shard(shard_size);
  for (std::int64_t& key : shard) key = std::uniform_int_distribution(-5000, 5000)(engine);

  const numbers best = top_k_of_shards(w, shard);
  const numbers in_order = gather_on_rank_0(w, sample_sort(w, shard));

  const numbers whole = gather_on_rank_0(w, shard);
  if (w.rank != 0) return true;
  const ls::array<std::int64_t> expected_best(w.q, {k});
  ls::arg_top_k(w.q, ls::upload(w.q, whole), expected_best);
  const bool top_k_right = best == ls::download(w.q, expected_best);
  const bool sort_right = in_order == sorted(w, whole);
  std::printf("%zu keys on %d ranks: top-k %s, sort %s\n", whole.size(), w.size,
              top_k_right ? "right" : "WRONG", sort_right ? "right" : "WRONG");
  return top_k_right && sort_right;
}

}  // namespace

int main(int argc, char** argv) {
  // Drivers start threads of their own, and only this one calls MPI.
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  int status = 77;
  try {
    if (ls::devices().empty()) {
      std::fputs("found no device; install a GPU driver, or PoCL for the CPU\n", stderr);
      MPI_Abort(MPI_COMM_WORLD, status);
    }
    status = run() ? 0 : 1;
  } catch (const ls::error& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    MPI_Abort(MPI_COMM_WORLD, 1);  // The other ranks would wait for this one for ever.
  }
  MPI_Finalize();
  return status;
}
