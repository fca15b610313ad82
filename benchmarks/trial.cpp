#include "benchmarks/trial.hpp"

#include <algorithm>
#include <chrono>
#include <stdexcept>

namespace lanesort::bench {
namespace {

std::shared_ptr<any_view> make_array(const queue& q, const dims& shape, dtype type) {
#define MAKE_IF_NAMED(name, T) \
  if (type == dtype::name) return std::make_shared<array<T>>(q, shape);
  LANESORT_KEY_TYPES(MAKE_IF_NAMED)
  throw std::invalid_argument(std::string("the benchmark makes no arrays of ") + name_of(type));
}

int axis_of(const problem& task) { return task.axis < 0 ? task.axis + task.shape.size() : task.axis; }

}  // namespace

trial::trial(const problem& asked, rig& device, const method& how, torch_peer& torch)
    : task(asked), on(device), q(device.q), how_(how), torch_(torch) {
  if (axis_of(task) < 0 || axis_of(task) >= task.shape.size()) {
    throw std::invalid_argument("the shape " + to_string(task.shape) + " has no axis " +
                                std::to_string(task.axis));
  }
}

i64 trial::setting(const std::string& name, i64 otherwise) const {
  return task.settings.contains(name) ? task.settings.at(name) : otherwise;
}

i64 trial::lane_length() const { return task.shape[axis_of(task)]; }
i64 trial::lane_stride() const { return dense_strides(task.shape)[axis_of(task)]; }

any_view trial::spare(const dims& shape, dtype type) {
  return *arrays_.emplace_back(make_array(q, shape, type));
}

any_view trial::input() { return input(task.shape, task.type, task.distribution); }

any_view trial::input(const dims& shape, dtype type, const std::string& distribution) {
  const any_view made = spare(shape, type);
  inputs_.push_back({shape, type, recipe(made, distribution)});
  on.launch("fill", made.size(), inputs_.back().recipe, {made});
  result.bytes += made.size() * size_of(type);
  return made;
}

any_view trial::output(const dims& shape, dtype type) {
  const any_view made = outputs_.emplace_back(spare(shape, type));
  result.bytes += made.size() * size_of(type);
  return made;
}

void trial::fill(const any_view& elements, const std::string& distribution) {
  on.launch("fill", elements.size(), recipe(elements, distribution), {elements});
}

job_numbers trial::recipe(const any_view& elements, const std::string& distribution) {
  return {type_code(elements.dtype()), distribution_code(distribution), next_seed_++, lane_length(),
          lane_stride()};
}

double trial::median_time(const std::function<void()>& call, const std::function<void(bool)>& before) {
  std::vector<double> times;
  for (int run = -how_.warm_ups; run < how_.runs; ++run) {
    before(run + 1 == how_.runs);
    const double microseconds = on.time(call);
    if (run >= 0) times.push_back(microseconds);
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void trial::time(const std::function<void(const queue&)>& call) {
  q.finish();
  const auto start = std::chrono::steady_clock::now();
  result.scratch_bytes = prepare(q, call);
  result.prepare_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  const auto scramble = [&](bool last) {
    if (!last || !how_.check) return;
    for (const any_view& out : outputs_) fill(out, "uniform");
  };
  result.microseconds = median_time([&] { call(q); }, scramble);
}

void trial::check(const std::function<bool()>& is_correct) {
  if (how_.check) result.correct = result.correct.value_or(true) && is_correct();
}

bool trial::wants(const std::string& peer) const {
  const bool needs_cuda = peer == "cub" || peer == "torch";
  return how_.peers.contains(peer) && needs_cuda == (q.device().backend() == backend::cuda) &&
         (peer != "std" || !q.device().is_gpu());
}

void trial::time_peer(const std::string& peer, const peer_call& call) {
  if (!call.run) return;
  result.peers[peer] = median_time(call.run, [&](bool /*last*/) {
    if (call.restore) call.restore();
  });
}

void trial::time_torch(const std::string& code, const std::string& setup) {
  if (!wants("torch")) return;
  q.finish();
  const auto microseconds = torch_.time({q.device().index(), how_.runs, inputs_, setup, code});
  if (microseconds) result.peers["torch"] = *microseconds;
}

}  // namespace lanesort::bench
