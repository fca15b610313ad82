// What holds for every operation in support/operations.hpp, and that this list reaches every kernel.

#include <iterator>
#include <sstream>

#include "tests/support/operations.hpp"
#include "tests/support/recorder.hpp"
#include "tests/support/refusal.hpp"

namespace lanesort::test {
namespace {

using detail::device_profile;
using detail::tuning_row;

// The kernels that no call has launched yet.
class missing_kernels {
 public:
  missing_kernels() {
    std::istringstream all(LANESORT_KERNEL_STEMS);
    stems_.insert(std::istream_iterator<std::string>(all), {});
  }

  // Visits each call that launches one of them.
  void seek(const device_profile& profile, const std::function<void(const operation&, i64 length)>& visit) {
    for (const operation& each : all_operations()) {
      if (stems_.empty()) return;
      for (const i64 length : lengths_of_paths(profile, each)) {
        const recording plan = plan_of(profile, each, length);
        if (std::erase_if(stems_, [&](const std::string& stem) { return plan.has(stem); }) != 0)
          visit(each, length);
      }
    }
  }

  std::string list() const {
    std::string text;
    for (const std::string& stem : stems_) text += text.empty() ? stem : ' ' + stem;
    return text;
  }

 private:
  std::set<std::string> stems_;
};

constexpr auto for_cpus_only = "serial_histogram serial_reorder";

}  // namespace

TEST_CASE("operations: their paths reach every kernel, on an H100 and on the miniature row") {
  device_profile profile = known_devices().front().profile;
  for (const tuning_row row : {tuning_row::hopper, tuning_row::miniature}) {
    profile.row = row;
    missing_kernels missing;
    missing.seek(profile, [](const operation& /*each*/, i64 /*length*/) {});
    CHECK(missing.list() == std::string(for_cpus_only));
  }
}

// For the race and memory detectors. A GPU starts with its own row, whose blocks have several warps.
TEST_CASE("operations: every kernel is launched" * doctest::test_suite("races")) {
  on_each_device([](const target& own) {
    missing_kernels missing;
    device_profile profile = own.profile;
    const tuning_row first = own.q.device().is_gpu() ? profile.row : tuning_row::miniature;
    for (const tuning_row row : {first, tuning_row::miniature, tuning_row::cpu}) {
      profile.row = row;
      const target on = with_profile(own, profile);
      missing.seek(profile, [&](const operation& each, i64 length) {
        INFO(each.name, " at length ", length);
        sample_call(on.q, each, length).result(1);
      });
    }
    CHECK(missing.list() == std::string());
  });
}

TEST_CASE(
    "operations: each operand is refused if it is of another backend or context, or lies in the scratch") {
  for (const operation& each : all_operations()) {
    const recording plan = record(known_devices().front().profile, [&](const queue& q) {
      const sample_call call(q, each, 100);
      for (std::size_t k = 0; k < call.views().size(); ++k) {
        INFO(each.name, ", operand ", k);
        const any_view& own = call.views()[k];
        const auto refused = [&](const char* cause, const detail::memory& memory) {
          std::vector<any_view> views = call.views();
          views[k] = any_view(memory, own.dtype(), own.shape(), own.strides(), 0, false);
          check_refusal({"", cause}, [&] { each.call(q, views); });
        };
        detail::memory memory = own.memory();
        memory.context = &memory;
        refused("another device or context", memory);
        memory.backend = backend::cuda;
        refused("is CUDA memory", memory);
        q.set_scratch(
            view<std::byte>(any_view(own.memory(), dtype::bytes1, {own.memory().bytes}, {1}, 0, false)));
        refused("overlaps the scratch", own.memory());
        q.set_scratch({});
      }
    });
    CHECK(plan.launches.empty());
  }
}

TEST_CASE("operations: scratch grows linearly from 2^24 elements to 2^31 and beyond") {
  on_known_devices([](device_profile profile) {
    profile.max_allocation = i64{1} << 50;
    for (const operation& each : all_operations()) {
      const auto bytes_a_step = [&](i64 length) {
        return static_cast<double>(plan_of(profile, each, length).scratch_bytes) /
               static_cast<double>(length);
      };
      constexpr i64 shortest = 1 << 21;  // Operands have up to 8 lanes.
      const double at_first = bytes_a_step(shortest);
      for (i64 length = 2 * shortest; length <= i64{1} << 31; length *= 2) {
        INFO(each.name, " at length ", length);
        CHECK(bytes_a_step(length) <= 1.25 * at_first + 0.01);
      }
    }
  });
}

}  // namespace lanesort::test
