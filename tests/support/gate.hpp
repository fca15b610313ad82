#pragma once

#include <chrono>
#include <functional>
#include <future>

namespace lanesort::test {

// Stands in for a long kernel. It opens when told to, or by itself after a time that only a call that waits
// for the device would take.
class gate {
 public:
  explicit gate(const std::function<void()>& on_opening = [] {})
      : opening_(std::async(std::launch::async, [on_opening, told = told_.get_future()] {
          const bool in_time = told.wait_for(std::chrono::seconds(5)) == std::future_status::ready;
          on_opening();
          return in_time;
        })) {}

  void wait() const { opening_.wait(); }

  // False if it had to open by itself.
  bool open() {
    told_.set_value();
    return opening_.get();
  }

 private:
  std::promise<void> told_;
  std::shared_future<bool> opening_;
};

}  // namespace lanesort::test
