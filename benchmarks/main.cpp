// Times lanesort beside its peers; see docs/benchmark.md.

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "benchmarks/report.hpp"
#include "benchmarks/selection.hpp"

namespace lanesort::bench {
namespace {

struct options {
  selection chosen;
  method how;
  std::vector<std::string> devices;
  std::string json_path;
  std::string python = "python3";
  double bandwidth = 3000;
  bool list = false;
};

void declare(CLI::App& app, options& o) {
  app.option_defaults()->always_capture_default();
  app.add_option_function<std::string>(
      "filter,-f,--filter", [&](const std::string& text) { o.chosen.filter = text; },
      "Run the named cases that match this regular expression");
  app.add_flag("--list", o.list, "List the operations and the named cases");
  app.add_option("--json", o.json_path, "Write the results to this file too");

  app.option_defaults()->delimiter(',');
  app.add_option("-d,--device", o.devices, "Such as cuda:0; else LANESORT_DEVICE, else every device");
  app.add_option("--peers", o.how.peers)->check(CLI::IsMember({"torch", "cub", "boost", "std", "none"}));
  app.add_option("--shape", o.chosen.shapes, "Run --op on shapes such as 64x151936 or 2^20");
  app.add_option("--sweep", o.chosen.sweep, "Run --op on lane lengths from the first to the second")
      ->expected(2);
  app.add_option("--elements", o.chosen.elements, "The total sizes of a sweep");
  app.add_option("--lanes", o.chosen.lanes, "The numbers of lanes of a sweep, instead of its total sizes");
  app.add_option("--op", o.chosen.operations, "The operations for --shape and --sweep");
  app.add_option("--type", o.chosen.types, "Their types, such as u8, i32, bf16");
  app.add_option("--axis", o.chosen.axis, "Their axis");
  app.add_option("--dist", o.chosen.distributions, "Distributions; 'hard' stands for ten");
  app.add_option("--set", o.chosen.settings, "An operation's own settings, such as bits=45");

  // A list is one word, so that a filter may follow it.
  for (CLI::Option* option : app.get_options()) option->allow_extra_args(false);

  app.add_option("--runs", o.how.runs)->check(CLI::Range(1, 1000000));
  app.add_option("--warm-ups", o.how.warm_ups)->check(CLI::Range(0, 1000000));
  app.add_flag("!--no-check", o.how.check, "Leave results unchecked");
  app.add_option("--bandwidth", o.bandwidth, "A GPU's GB/s, for the floor")->check(CLI::PositiveNumber);
  app.add_option("--python", o.python, "The interpreter that has PyTorch");
}

std::vector<device> chosen_devices(const std::vector<std::string>& ids) {
  if (ids.empty()) {
    const device preferred = default_device();  // throws if there is none
    return std::getenv("LANESORT_DEVICE") != nullptr ? std::vector{preferred} : devices();
  }
  std::vector<device> found;
  std::ranges::transform(ids, std::back_inserter(found), find_device);
  return found;
}

void list_cases() {
  std::cout << "operations:";
  for (const auto& [name, operation] : all_cases().operations) std::cout << ' ' << name;
  std::cout << '\n';
  for (const named_case& each : all_cases().cases) std::cout << each.name << '\n';
}

// Whether every case ran and none was wrong.
bool run(const options& o) {
  const std::vector<device> targets = chosen_devices(o.devices);
  torch_peer torch;
#if LANESORT_WITH_CUDA
  const auto is_cuda = [](const device& where) { return where.backend() == backend::cuda; };
  if (o.how.peers.contains("torch") && std::ranges::any_of(targets, is_cuda)) {
    torch.start(o.python, BENCH_KERNEL_LIBRARY);
  }
#endif
  report results(o.json_path, o.bandwidth);
  bool sound = true;
  for (const device& where : targets) {
    const std::vector<named_case> cases = select_cases(o.chosen, where.is_gpu());
    const std::unique_ptr<rig> on = open_rig(where);
    report::begin(where);
    for (const named_case& each : cases) {
      try {
        trial attempt(each.task, *on, o.how, torch);
        all_cases().operations.at(each.task.operation)(attempt);
        results.add(where, each, attempt.result);
        sound = sound && attempt.result.correct.value_or(true);
      } catch (const std::exception& failure) {
        std::cout << each.name << " FAILED: " << failure.what() << std::endl;
        sound = false;
      }
    }
    results.save();
    on->q.finish();
    on->q.trim_pool();
  }
  return sound;
}

}  // namespace
}  // namespace lanesort::bench

int main(int argc, char** argv) try {
  using namespace lanesort::bench;
  CLI::App app("Times lanesort beside its peers, and checks each result.");
  options chosen;
  declare(app, chosen);
  CLI11_PARSE(app, argc, argv);
  if (!chosen.list) return run(chosen) ? EXIT_SUCCESS : EXIT_FAILURE;
  list_cases();
  return EXIT_SUCCESS;
} catch (const std::exception& failure) {
  std::cerr << "lanesort_bench: " << failure.what() << '\n';
  return EXIT_FAILURE;
}
