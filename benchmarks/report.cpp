#include "benchmarks/report.hpp"

#include <nlohmann/json.hpp>

#include <cstdio>
#include <fstream>
#include <stdexcept>

namespace lanesort::bench {
namespace {

using json = nlohmann::ordered_json;

// The most scratch that a long sort should take, over the bytes of its keys and payload.
constexpr double scratch_share = 1.15;

// The budget is a time that stands in for a peer.
std::vector<target> targets_on(const device& where, const goals& wanted, measurement& result) {
  if (!where.is_gpu()) return wanted.cpu;
  if (where.backend() == backend::cuda) return wanted.cuda;
  std::vector<target> targets = wanted.opencl_gpu;
  if (wanted.h100_microseconds > 150) {
    result.peers["budget"] = wanted.h100_microseconds / 0.8;
    targets.push_back({"budget", 1});
  }
  return targets;
}

}  // namespace

report::report(std::string json_path, double bandwidth)
    : json_path_(std::move(json_path)),
      bandwidth_(bandwidth),
      records_(std::make_unique<json>(json::array())) {}

report::~report() = default;

void report::begin(const device& where) {
  std::printf("%s, %s\n%-40s %10s %9s %6s %11s %9s %-6s peer us (its time / ours) [target]\n",
              where.id().c_str(), where.name().c_str(), "case", "us", "ps/item", "floor", "scratch MiB",
              "prepare s", "check");
}

void report::add(const device& where, const named_case& ran, measurement result) {
  const std::vector<target> targets = targets_on(where, ran.wanted, result);
  const auto elements = static_cast<double>(element_count(ran.task.shape));
  const double floor = where.is_gpu() ? static_cast<double>(result.bytes) / bandwidth_ / 1e3 : 0;

  std::printf("%-40s %10.1f %9.1f ", ran.name.c_str(), result.microseconds,
              1e6 * result.microseconds / elements);
  if (floor > 0) {
    std::printf("%5.0f%%", 100 * floor / result.microseconds);
  } else {
    std::printf("%6s", "-");
  }
  std::printf(" %11.1f %9.2f %-6s", static_cast<double>(result.scratch_bytes) / (1 << 20),
              result.prepare_seconds, result.correct ? (*result.correct ? "ok" : "WRONG") : "-");
  for (const auto& [peer, time] : result.peers) {
    std::printf(" %s %.1f (%.2f)", peer.c_str(), time, time / result.microseconds);
  }

  if (floor > 0) result.peers["floor"] = floor;
  json verdicts = json::array();
  for (const auto& [peer, ratio] : targets) {
    const bool timed = result.peers.contains(peer);
    const bool met = timed && result.peers[peer] >= ratio * result.microseconds;
    std::printf(" [%g %s: %s]", ratio, peer.c_str(), timed ? (met ? "met" : "MISSED") : "not run");
    verdicts.push_back({{"peer", peer}, {"ratio", ratio}, {"met", timed ? json(met) : json()}});
  }
  if (where.is_gpu() && ran.wanted.moved_bytes > 0) {
    const bool met = static_cast<double>(result.scratch_bytes) <= scratch_share * ran.wanted.moved_bytes;
    std::printf(" [%g scratch: %s]", scratch_share, met ? "met" : "MISSED");
    verdicts.push_back({{"peer", "scratch"}, {"ratio", scratch_share}, {"met", met}});
  }
  std::printf("%s%s\n", result.note.empty() ? "" : " ", result.note.c_str());
  std::fflush(stdout);

  if (json_path_.empty()) return;
  std::map<std::string, double> ratios = result.peers;
  for (auto& [peer, time] : ratios) time /= result.microseconds;
  records_->push_back({{"device", where.id()},
                       {"device_name", where.name()},
                       {"case", ran.name},
                       {"operation", ran.task.operation},
                       {"shape", std::vector(ran.task.shape.begin(), ran.task.shape.end())},
                       {"type", short_name(ran.task.type)},
                       {"axis", ran.task.axis},
                       {"distribution", ran.task.distribution},
                       {"settings", ran.task.settings},
                       {"microseconds", result.microseconds},
                       {"bytes", result.bytes},
                       {"scratch_bytes", result.scratch_bytes},
                       {"prepare_seconds", result.prepare_seconds},
                       {"correct", result.correct ? json(*result.correct) : json()},
                       {"peer_microseconds", result.peers},
                       {"ratios", ratios},
                       {"targets", verdicts},
                       {"note", result.note},
                       {"flags", flags_of(ran.task)}});
  if (std::chrono::steady_clock::now() - saved_at_ > std::chrono::seconds(1)) save();
}

void report::save() {
  if (json_path_.empty()) return;
  saved_at_ = std::chrono::steady_clock::now();
  if (!(std::ofstream(json_path_) << records_->dump(1) << std::endl)) {
    throw std::runtime_error("cannot write " + json_path_);
  }
}

}  // namespace lanesort::bench
