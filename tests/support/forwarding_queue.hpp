#pragma once

#include "common/runtime/queue_state.hpp"

namespace lanesort::detail {

// A launch's struct of arguments or of buffers.
template <class T>
T from_bytes(std::span<const std::byte> bytes) {
  std::array<std::byte, sizeof(T)> copied{};
  std::ranges::copy(bytes, copied.begin());
  return std::bit_cast<T>(copied);
}

// Passes everything on to a real queue, which must outlive it. A test overrides what it wants to watch or
// disturb.
class forwarding_queue : public backend_queue {
 public:
  explicit forwarding_queue(const queue& real) : real_(*queue_access::state(real).backend) {}

  const lanesort::device& device() const override { return real_.device(); }
  device_profile profile() const override { return real_.profile(); }
  const void* context() const override { return real_.context(); }
  void* allocate(i64 bytes) override { return real_.allocate(bytes); }
  void release(void* handle) noexcept override { real_.release(handle); }
  void trim_pool() override { real_.trim_pool(); }
  marker mark() override { return real_.mark(); }
  bool wait_for(const marker& point) override { return real_.wait_for(point); }
  void release_after(void* handle, std::span<const marker> points) noexcept override {
    real_.release_after(handle, points);
  }
  void write(const region& to, const void* from, i64 bytes) override { real_.write(to, from, bytes); }
  void read(const region& from, void* to, i64 bytes) override { real_.read(from, to, bytes); }
  void finish() override { real_.finish(); }
  void enqueue(const launch& work) override { real_.enqueue(work); }
  u32 load(const kernel_variant& variant) override { return real_.load(variant); }
  i64 library_scratch(const kernel_variant& variant, const void* arguments) override {
    return real_.library_scratch(variant, arguments);
  }
  void* take_scratch(int slot, i64 bytes) override { return real_.take_scratch(slot, bytes); }
  void return_scratch(void* handle) noexcept override { real_.return_scratch(handle); }

 private:
  backend_queue& real_;
};

}  // namespace lanesort::detail
