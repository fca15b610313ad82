#include "common/runtime/execute.hpp"

#include <limits>
#include <optional>
#include <utility>

#include "common/arithmetic.hpp"
#include "common/failure.hpp"
#include "common/runtime/queue_state.hpp"

namespace lanesort::detail {
namespace {

// A launch with its own copy of the arguments and buffers. It points into itself, so it must not move.
class kept_launch {
 public:
  void keep(const launch& work) {
    work_ = work;
    work_.arguments = {arguments_.begin(), std::ranges::copy(work.arguments, arguments_.begin()).out};
    work_.buffers = {buffers_.begin(), std::ranges::copy(work.buffers, buffers_.begin()).out};
  }

  const launch& get() const { return work_; }

 private:
  alignas(u64) std::array<std::byte, 1024> arguments_;  // OpenCL's limit, which `kernel` checks
  std::array<region, max_buffers> buffers_;
  launch work_{};
};

// The first run of a planner: loads its kernels and notes its scratch.
class rehearsal final : public plan {
 public:
  explicit rehearsal(queue_state& state) : plan(state.profile), backend_(*state.backend) {}

  void add_launch(const launch& work) override {
    if (work.grid.blocks > std::numeric_limits<i32>::max()) {
      fail(errc::unsupported, work.variant, " would need ", work.grid.blocks, " blocks");
    }
    if (work.grid.shared_bytes > device.shared_bytes) {
      fail(errc::unsupported, work.variant, " needs ", work.grid.shared_bytes,
           " bytes of on-chip memory, and the device has ", device.shared_bytes);
    }
    if (++launches_ == 1) first_.keep(work);
    if (!backend_.is_compiled(work.variant)) return uncompiled_.push_back(work.variant);
    const u32 limit = backend_.load(work.variant);
    if (work.grid.threads <= limit) return;
    if (limit < WARP || limit >= device.max_threads) {
      fail(errc::unsupported, work.variant, " needs ", work.grid.threads,
           " threads in a block, and may have ", limit);
    }
    thread_limit_ = std::min(thread_limit_, limit / WARP * WARP);
  }

  i64 library_scratch(const kernel_variant& variant, const void* arguments) override {
    return backend_.library_scratch(variant, arguments);
  }

  std::span<const i64> sizes() const { return {sizes_.data(), count_}; }

  std::span<const kernel_variant> uncompiled() const { return uncompiled_; }

  // The whole plan, if that is one launch without scratch. The planner need not run again then.
  const launch* only_launch() const { return launches_ == 1 && count_ == 0 ? &first_.get() : nullptr; }

  // Below the profile's if a kernel turned out to allow less than the plan gave it.
  u32 thread_limit() const { return thread_limit_; }

  // All the scratch, plus room to align the start of memory given to `set_scratch`.
  std::size_t scratch_bytes() const {
    i64 total = 0;
    for (const i64 bytes : sizes()) total += bytes;
    return static_cast<std::size_t>(total == 0 ? 0 : total + scratch_alignment);
  }

 private:
  // No kernel runs, so any distinct and aligned addresses will do.
  region scratch_buffer(std::size_t index, i64 bytes) override {
    alignas(scratch_alignment) static std::byte stand_ins[max_scratch_buffers][scratch_alignment];
    sizes_[index] = std::max(sizes_[index], bytes);
    count_ = std::max(count_, index + 1);
    return {stand_ins[index], 0};
  }

  backend_queue& backend_;
  std::array<i64, max_scratch_buffers> sizes_{};
  std::size_t count_ = 0;
  std::vector<kernel_variant> uncompiled_;
  u32 thread_limit_ = device.max_threads;
  u64 launches_ = 0;
  kept_launch first_;
};

// The second run: hands out the scratch and launches.
class performance final : public plan {
 public:
  explicit performance(queue_state& state) : plan(state.profile), state_(state) {}
  performance(const performance&) = delete;
  performance& operator=(const performance&) = delete;

  ~performance() override {
    for (std::size_t i = 0; i < pooled_; ++i) state_.backend->return_scratch(buffers_[i].handle);
  }

  void take_scratch(const rehearsal& needs) {
    if (needs.sizes().empty()) return;
    if (state_.caller_scratch.empty()) {
      take_from_pool(needs);
    } else {
      take_from_caller(needs);
    }
  }

  void add_launch(const launch& work) override {
    if (work.grid.blocks == 0) return;
    launch placed = work;
    placed.follows_own_launch = std::exchange(launched_, !work.variant.source->is_library_call);
    state_.backend->enqueue(placed);
  }

  i64 library_scratch(const kernel_variant& variant, const void* arguments) override {
    return state_.backend->library_scratch(variant, arguments);
  }

 private:
  region scratch_buffer(std::size_t index, i64 /*bytes*/) override { return buffers_[index]; }

  void take_from_caller(const rehearsal& needs) {
    const any_view& given = state_.caller_scratch;
    if (static_cast<std::size_t>(given.size()) < needs.scratch_bytes()) {
      fail(errc::out_of_memory, "the call needs ", needs.scratch_bytes(),
           " bytes of scratch, but set_scratch gave ", given.size());
    }
    if (owned_memory* owner = given.memory().owner.get()) {
      scratch_lock_ = std::unique_lock(owner->as_scratch);
      scratch_use_ = {owner, true};
      scratch_in_order_.emplace(state_.order, std::span(&scratch_use_, 1));
    }
    region next = region_of(given) + bytes_to_alignment(region_of(given), scratch_alignment);
    for (std::size_t i = 0; const i64 bytes : needs.sizes())
      buffers_[i++] = std::exchange(next, next + bytes);
  }

  void take_from_pool(const rehearsal& needs) {
    if (needs.scratch_bytes() > state_.pool_limit) {
      fail(errc::out_of_memory, "the call needs ", needs.scratch_bytes(),
           " bytes of scratch, but limit_pool allows ", state_.pool_limit);
    }
    for (const i64 bytes : needs.sizes()) {
      buffers_[pooled_].handle = state_.backend->take_scratch(static_cast<int>(pooled_), bytes);
      ++pooled_;
    }
  }

  queue_state& state_;
  std::array<region, max_scratch_buffers> buffers_{};
  std::size_t pooled_ = 0;  // how many of them came from the pool
  bool launched_ = false;

  // Set only if the caller's scratch is an `array`, whose use must be ordered like an operand's.
  std::unique_lock<std::mutex> scratch_lock_;
  memory_use scratch_use_{};
  std::optional<scoped_uses> scratch_in_order_;
};

}  // namespace

void execute(const checked_call& checked, void (*call)(const void* planner, plan& out), const void* planner) {
  const queue& q = checked.on();
  queue_state& state = queue_access::state(q);
  rehearsal needs(state);
  call(planner, needs);
  if (!needs.uncompiled().empty()) {
    state.backend->compile(needs.uncompiled());
    execute(checked, call, planner);
  } else if (needs.thread_limit() < state.profile.max_threads) {
    // The lower limit holds for this call alone, so that a plan never depends on the calls before it.
    const u32 device_limit = std::exchange(state.profile.max_threads, needs.thread_limit());
    const auto restore = [&](u32* limit) { *limit = device_limit; };
    const std::unique_ptr<u32, decltype(restore)> restored(&state.profile.max_threads, restore);
    execute(checked, call, planner);
  } else if (std::size_t* prepared = queue_access::prepared_scratch(q)) {
    *prepared = std::max(*prepared, needs.scratch_bytes());
  } else {
    performance launches(state);
    launches.take_scratch(needs);
    const scoped_uses in_order(state.order, checked.uses());
    if (const launch* only = needs.only_launch()) return launches.add_launch(*only);
    call(planner, launches);
  }
}

}  // namespace lanesort::detail
