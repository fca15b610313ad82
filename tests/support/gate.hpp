#pragma once

#include <lanesort/queue.hpp>

#include <future>

namespace lanesort::test {

// Stands in for a long kernel at the present end of a queue. It opens when told to, or by itself after a time
// that only a call that waits for the device would take.
class gate {
 public:
  explicit gate(const queue& q);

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
