// What holds for every operation in support/operations.hpp, and that this list reaches every kernel.

#include <iterator>
#include <sstream>

#include "tests/support/checked_operations.hpp"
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
  explicit missing_kernels(const char* stems = LANESORT_KERNEL_STEMS) {
    std::istringstream all(stems);
    stems_.insert(std::istream_iterator<std::string>(all), {});
  }

  // Says whether the plan launches any of them.
  bool cross_off(const recording& plan) {
    return std::erase_if(stems_, [&](const std::string& stem) { return plan.has(stem); }) != 0;
  }

  void excuse(const char* stems) {
    for (const std::string& stem : missing_kernels(stems).stems_) stems_.erase(stem);
  }

  // Visits each call that launches one of them.
  void seek(const device_profile& profile, const std::function<void(const operation&, i64 length)>& visit) {
    for (const operation& each : all_operations()) {
      if (stems_.empty()) return;
      for (const i64 length : lengths_of_paths(profile, each)) {
        if (cross_off(plan_of(profile, each, length))) visit(each, length);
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

// Only a device that `runs_serially` launches these.
constexpr auto serial_kernels =
    "serial_collect serial_merge serial_presorted serial_segment_merge serial_segment_tiles "
    "serial_short_lanes serial_spans serial_tiles serial_top_k";

// Any device does on the CPU row.
constexpr auto serial_radix_kernels = "serial_histogram serial_reorder";

// On a GPU's own row these take longer lanes. Their own tests run them on the miniature row.
constexpr auto beyond_gpu_rows =
    "build_level descend_near expand_groups fit_scales group_inverse lead_groups list_lanes look_up_inverse "
    "number_rows "
    "oversize_radix scatter_inverse take_rows tally_keys write_tally";
constexpr auto beyond_hopper_row =
    "build_level descend_near expand_groups fit_scales group_inverse lead_groups list_lanes look_up_inverse "
    "number_rows "
    "scatter_inverse take_rows tally_keys write_tally";

// The miniature row leaves short lanes to the sample sort. These kernels' own tests are in the suite "races".
constexpr auto beyond_miniature_row = "list_lanes split_runs";

std::string with_those_for_cpus(const std::string& stems) {
  return missing_kernels((stems + ' ' + serial_kernels + ' ' + serial_radix_kernels).c_str()).list();
}

// The compute units and the speed of launches are fixed, so that the plans do not depend on the machine.
target with_row(const target& own, tuning_row row) {
  device_profile profile = own.profile;
  profile.row = row;
  profile.compute_units = 8;
  profile.has_quick_launches = false;
  profile.specializes = row != tuning_row::cpu;
  return with_profile(own, profile);
}

// Runs each kernel that the target's plans use, checks each result on the host, and returns the other
// kernels.
std::string check_each_kernel(const target& on, const char* stems = LANESORT_KERNEL_STEMS) {
  missing_kernels missing(stems);
  for (const auto& [chosen, check] : checked_operations()) {
    // A path's shortest length may be one element, so this takes a long one on each path, the longest first.
    std::vector<i64> lengths = lengths_of_paths(on.profile, *chosen);
    lengths.push_back(2 * lengths.back() + 1000);
    for (std::size_t path = lengths.size() - 1; path > 0; --path) {
      const i64 length = lengths[path] - 1;
      if (!missing.cross_off(plan_of(on.profile, *chosen, length))) continue;
      const std::string& name = chosen->name;
      INFO(name, " at length ", length, " on ", on.name);
      const sample_call call(on.q, *chosen, length);
      for (const u64 seed : {1U, 2U, 3U}) {
        call.fill(seed);
        const std::vector<host_array> before = call.read();
        call(on.q);
        check(before, call.read());
      }
    }
  }
  return missing.list();
}

}  // namespace

TEST_CASE("operations: their paths reach every kernel, on an H100 and on the miniature row") {
  device_profile profile = known_devices().front().profile;
  for (const tuning_row row : {tuning_row::hopper, tuning_row::miniature}) {
    profile.row = row;
    profile.has_forward_progress = row == tuning_row::hopper;
    missing_kernels missing;
    missing.seek(profile, [](const operation& /*each*/, i64 /*length*/) {});
    CHECK(missing.list() ==
          with_those_for_cpus(row == tuning_row::hopper ? beyond_hopper_row : beyond_miniature_row));
  }
}

// For the race and memory detectors. A GPU starts with its own row, whose blocks have several warps.
TEST_CASE("operations: every kernel is launched" * doctest::test_suite("races")) {
  on_each_device([](const target& own) {
    missing_kernels missing;
    device_profile profile = own.profile;
    const tuning_row first = own.q.device().is_gpu() ? profile.row : tuning_row::miniature;
    for (const tuning_row row :
         {first, tuning_row::miniature, tuning_row::serial_miniature, tuning_row::cpu}) {
      profile.row = row;
      const target on = with_profile(own, profile);
      missing.seek(profile, [&](const operation& each, i64 length) {
        INFO(each.name, " at length ", length);
        sample_call(on.q, each, length).result(1);
      });
      // Some kernels serve only devices of several units whose blocks cannot wait.
      profile.has_forward_progress = false;
      profile.compute_units = std::max(profile.compute_units, 2U);
    }
    missing.excuse(beyond_miniature_row);
    CHECK(missing.list() == std::string(own.profile.has_serial_kernels ? "" : serial_kernels));
  });
}

// These and two cases of sort_oversize_test.cpp run every kernel between them. scripts/drivers.sh relies
// on that.
TEST_SUITE("drivers") {
  TEST_CASE("operations: every kernel of the GPU row gives the right result") {
    on_each_device([](const target& own) {
      const std::string excused = ' ' + with_those_for_cpus(beyond_gpu_rows) + ' ';
      std::istringstream not_run(check_each_kernel(with_row(own, tuning_row::gpu)));
      for (std::string stem; not_run >> stem;)
        CHECK_MESSAGE(excused.find(' ' + stem + ' ') != std::string::npos, stem);
    });
  }

  TEST_CASE("operations: every kernel of the longest lanes gives the right result, on the miniature row") {
    on_each_device([](const target& own) {
      device_profile profile = own.profile;
      profile.row = tuning_row::miniature;
      profile.has_forward_progress = false;
      CHECK(check_each_kernel(with_profile(own, profile),
                              "build_level descend_near fit_scales group_inverse look_up_inverse number_rows "
                              "scatter_inverse take_rows tally_keys write_tally") == std::string());
    });
  }

  TEST_CASE("operations: every kernel of the serial sorts and top-k gives the right result") {
    on_serial_rows([](const target& on) { CHECK(check_each_kernel(on, serial_kernels) == std::string()); });
  }

  TEST_CASE("operations: every kernel of the CPU row gives the right result") {
    on_each_device([](const target& own) {
      const target on = with_row(own, tuning_row::cpu);
      missing_kernels unused;
      unused.seek(on.profile, [](const operation& /*each*/, i64 /*length*/) {});
      const std::string not_run = check_each_kernel(on);
      CHECK(not_run == unused.list());
      std::istringstream needed(serial_radix_kernels);
      for (std::string stem; needed >> stem;) CHECK(not_run.find(stem) == std::string::npos);
    });
  }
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
  // From some length on, a sort keeps 4-byte keys and values side by side, which these outputs cannot hold.
  const std::set<std::string> sorts_pairs{"sort_by_key in place", "sort_by_key with lengths",
                                          "sort_with_indices of columns", "top_k_by_key in place",
                                          "unique with the inverse"};
  on_known_devices([&](device_profile profile) {
    profile.max_allocation = i64{1} << 50;
    for (const operation& each : all_operations()) {
      const auto bytes_a_step = [&](i64 length) {
        return static_cast<double>(plan_of(profile, each, length).scratch_bytes) /
               static_cast<double>(length);
      };
      constexpr i64 shortest = 1 << 21;  // Operands have up to 8 lanes.
      const double at_first = bytes_a_step(shortest);
      const double growth = sorts_pairs.contains(each.name) ? 2 : 1.25;
      for (i64 length = 2 * shortest; length <= i64{1} << 31; length *= 2) {
        INFO(each.name, " at length ", length);
        CHECK(bytes_a_step(length) <= growth * at_first + 0.01);
      }
    }
  });
}

}  // namespace lanesort::test
