#pragma once

#include <lanesort/device.hpp>
#include <lanesort/view.hpp>

#include <cstddef>
#include <functional>
#include <memory>

namespace lanesort {

namespace detail {
struct queue_state;
struct queue_access;
}  // namespace detail

/// An ordered stream of work on one device. Copies name the same stream, and calls on it are serialised.
class LANESORT_API queue {
 public:
  /// Opens the default device. On CUDA a queue's own stream is ordered with the legacy default stream.
  queue();
  explicit queue(const lanesort::device& device);

  const lanesort::device& device() const noexcept;

  /// The device's limit on the bytes of one `array`, however much memory is free. CUDA sets none, and gives
  /// 2^63 - 1.
  std::size_t max_array_bytes() const;

  /// Waits for everything enqueued so far.
  void finish() const;

  /// Takes scratch from this dense memory instead of the pool. An empty view undoes it.
  void set_scratch(const view<std::byte>& scratch) const;

  /// Refuses, with `errc::out_of_memory`, any call that would take more than this from the pool.
  void limit_pool(std::size_t bytes) const;

  /// Gives the pool's idle memory back to the driver. On CUDA it first waits for the queue's work, unless the
  /// queue is capturing a graph.
  void trim_pool() const;

 private:
  friend struct detail::queue_access;
  explicit queue(std::shared_ptr<detail::queue_state> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::queue_state> state_;
  std::shared_ptr<std::size_t> prepared_scratch_;  // set in the queue that `prepare` hands out
};

/// Checks the calls that `calls` makes on the queue it is given and loads their kernels, but launches
/// nothing. Returns the bytes that `set_scratch` needs for any one of them.
LANESORT_API std::size_t prepare(const queue& q, const std::function<void(queue&)>& calls);

}  // namespace lanesort
