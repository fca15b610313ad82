// cumsum, and gather by a random permutation of each lane, with int64 indices.
// Setting of gather: rows (1: all lanes share one permutation).

#include "benchmarks/trial.hpp"

namespace lanesort::bench {
namespace {

void run_cumsum(trial& t) {
  const strided_input x = t.laid_out_input();
  const any_view out = t.output(t.task.shape, t.task.type);
  t.time([&](const queue& q) { cumsum(q, x.given, out, {.axis = t.task.axis}); });
  t.check([&] {
    return t.on.sum("check_cumsum", out.size(), {type_code(t.task.type), t.lane_length(), t.lane_stride()},
                    {x.dense, out}) == 0;
  });
  t.time_torch("x0.cumsum(" + std::to_string(t.task.axis) + ", dtype=x0.dtype)");
#if LANESORT_WITH_CUDA
  if (t.wants("cub") && t.task.shape.size() == 1) t.time_peer("cub", cub_inclusive_sum(t.q, x.dense, out));
#endif
}

void run_gather(trial& t) {
  const bool by_rows = t.setting("rows", 0) != 0;
  dims shape;
  for (int axis = 0; axis < t.task.shape.size(); ++axis) {
    const bool chosen = axis == (t.task.axis + t.task.shape.size()) % t.task.shape.size();
    shape.push_back(by_rows && !chosen ? 1 : t.task.shape[axis]);
  }
  const strided_input source = t.laid_out_input();
  const any_view noise = t.input(shape, dtype::int64), indices = t.spare(shape, dtype::int64);
  const any_view out = t.output(t.task.shape, t.task.type);
  argsort(t.q, noise, indices, {.axis = t.task.axis});
  t.time([&](const queue& q) { gather(q, source.given, indices, out, {.axis = t.task.axis}); });
  t.check([&] {
    return t.on.sum("check_gather", out.size(),
                    {type_code(t.task.type), t.lane_length(), t.lane_stride(), by_rows},
                    {source.dense, indices, out}) == 0;
  });
  const std::string axis = std::to_string(t.task.axis);
  t.time_torch(by_rows ? "x0.index_select(" + axis + ", x1.flatten())" : "x0.gather(" + axis + ", x1)",
               "x1 = x1.argsort(dim=" + axis + ", stable=True)");
}

const family scans([](catalogue& all) {
  all.operations.insert({{"cumsum", run_cumsum}, {"gather", run_gather}});
  const auto add_cumsum = [&](const dims& shape, int axis, const target& wanted, double microseconds) {
    all.cases.push_back({"cumsum/f32/" + short_name(shape) + (axis == 0 ? "/axis0" : ""),
                         {"cumsum", shape, dtype::float32, {}, axis},
                         {{wanted}, microseconds}});
  };
  add_cumsum({1 << 28}, -1, {"cub", 1}, 860);
  add_cumsum({64, 151936}, -1, {"torch", 6}, 41);
  add_cumsum({8192, 8192}, 0, {"torch", 13}, 237);
  add_cumsum({8192, 8192}, -1, {"torch", 2.1}, 197);

  const goals as_torch{{{"torch", 1}}};
  all.cases.push_back({"gather/f32/2^26", {"gather", {1 << 26}}, as_torch});
  for (const dims& shape : {dims{1 << 24, 4}, dims{1 << 16, 1024}}) {
    all.cases.push_back({"gather/f32/" + short_name(shape) + "/rows",
                         {"gather", shape, dtype::float32, {{"rows", 1}}, 0},
                         as_torch});
  }
});

}  // namespace
}  // namespace lanesort::bench
