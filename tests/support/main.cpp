// Beside doctest's options:
//   --backend=cuda, --backend=opencl   runs on that backend's devices only
//   --gpus                             runs on GPUs only
// If that leaves no device the run is skipped, unless the list in LANESORT_REQUIRE names the backend.

#define DOCTEST_CONFIG_IMPLEMENT
#include "tests/support/targets.hpp"

#include <algorithm>
#include <cstdlib>
#include <iostream>

namespace {

constexpr int skipped = 77;  // as CTest is told

bool is_required(const std::string& backend) {
  const char* required = std::getenv("LANESORT_REQUIRE");
  return required != nullptr && std::string(required).find(backend) != std::string::npos;
}

// doctest cannot skip a case once it runs, and shows one that checked nothing as passed. A case checks
// nothing where no chosen device has its backend, or the memory for it.
class reporter_of_skips : public doctest::ConsoleReporter {
 public:
  explicit reporter_of_skips(const doctest::ContextOptions& options) : ConsoleReporter(options) {}

  void test_case_end(const doctest::CurrentTestCaseStats& stats) override {
    ConsoleReporter::test_case_end(stats);
    if (stats.numAssertsCurrentTest != 0 || stats.failure_flags != 0) return;
    s << "[doctest] skipped, as no device suits it: " << tc->m_name << '\n';
    ++skipped_;
  }

  void test_run_end(const doctest::TestRunStats& stats) override {
    doctest::TestRunStats shown = stats;
    shown.numTestCasesPassingFilters -= skipped_;
    ConsoleReporter::test_run_end(shown);
  }

 private:
  unsigned skipped_ = 0;
};

REGISTER_REPORTER("skips", 0, reporter_of_skips);

}  // namespace

int main(int argc, char** argv) try {
  std::vector<lanesort::device>& devices = lanesort::test::chosen_devices();
  std::string backend;
  bool gpus_only = false;
  for (const std::string& argument : std::vector<std::string>(argv + 1, argv + argc)) {
    if (argument.starts_with("--backend=")) backend = argument.substr(argument.find('=') + 1);
    gpus_only = gpus_only || argument == "--gpus";
  }

  std::erase_if(devices, [&](const lanesort::device& found) { return !found.id().starts_with(backend); });
  if (devices.empty()) {
    std::cerr << "found no " << backend << (backend.empty() ? "" : " ") << "device\n";
    return backend.empty() || is_required(backend) ? EXIT_FAILURE : skipped;
  }
  std::erase_if(devices, [&](const lanesort::device& found) { return gpus_only && !found.is_gpu(); });
  if (devices.empty()) {
    std::cerr << "found no GPU\n";
    return skipped;
  }
  doctest::Context context(argc, argv);
  const auto names_reporter = [](std::string_view argument) {
    return argument.starts_with("-r=") || argument.starts_with("--reporters=");
  };
  if (std::none_of(argv, argv + argc, names_reporter)) context.addFilter("reporters", "skips");
  return context.run();
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return EXIT_FAILURE;
}
