// Sorts and selections of a size for a CPU. On two cores each should be twice as fast as the standard library
// on one.

#include "benchmarks/trial.hpp"

namespace lanesort::bench {
namespace {

const family on_a_cpu([](catalogue& all) {
  const auto add = [&](const problem& task, const std::string& label = "") {
    const std::string data = task.distribution == "random" ? "" : "/" + task.distribution;
    all.cases.push_back(
        {"cpu/" + task.operation + "/" + short_name(task.type) + "/" + short_name(task.shape) + label + data,
         task,
         {.cpu = {{"std", 2}}}});
  };
  constexpr dtype real = dtype::float32;
  for (const char* operation : {"sort", "argsort"}) {
    for (const dims& shape : {dims{32768, 32}, dims{1024, 1024}, dims{8, 151936}}) add({operation, shape});
  }
  add({"sort", {131072, 8}});
  add({"sort", {1024, 1024}, dtype::uint16});
  add({"sort", {1024, 1024}, real, {}, -1, "sixteen"});
  add({"sort", {1024, 1024}, real, {}, -1, "sorted"});
  add({"argsort", {1 << 20}});
  add({"argsort", {1 << 20}, dtype::float64});
  add({"sort_by_key", {256, 4096}, dtype::uint64});

  const auto add_segments = [&](const std::string& label, i64 zipf, i64 longest) {
    add({"segmented_sort_by_key", {1 << 20}, real, {{"zipf", zipf}, {"longest", longest}}}, label);
  };
  add_segments("/1-to-2000", 0, 2000);
  add_segments("/zipf2-to-2^20", 2, 1 << 20);

  for (const auto& [shape, k] :
       {std::pair{dims{16384, 256}, 8}, {dims{64, 151936}, 50}, {dims{1 << 23}, 1024}}) {
    add({"top_k", shape, real, {{"k", k}}}, "/k" + std::to_string(k));
  }
});

}  // namespace
}  // namespace lanesort::bench
