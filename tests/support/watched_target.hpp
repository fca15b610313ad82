#pragma once

#include <vector>

#include "tests/support/forwarding_queue.hpp"
#include "tests/support/targets.hpp"

namespace lanesort::test {

// Runs calls as another target does, and keeps the arguments of their launches.
class watched_target {
  struct watching_queue final : detail::forwarding_queue {
    watching_queue(const queue& real, watched_target& notes) : forwarding_queue(real), watcher(notes) {}
    void enqueue(const detail::launch& work) override {
      watcher.arguments_.emplace_back(work.arguments.begin(), work.arguments.end());
      forwarding_queue::enqueue(work);
    }
    watched_target& watcher;
  };

  std::vector<std::vector<std::byte>> arguments_;

 public:
  explicit watched_target(const target& real)
      : on{detail::queue_access::make(std::make_unique<watching_queue>(real.q, *this)), real.name,
           real.profile} {
    detail::queue_access::state(on.q).profile = real.profile;
  }
  watched_target(const watched_target&) = delete;
  watched_target& operator=(const watched_target&) = delete;

  std::size_t launches() const { return arguments_.size(); }

  template <class Arguments>
  Arguments last_arguments() const {
    REQUIRE((!arguments_.empty() && arguments_.back().size() == sizeof(Arguments)));
    return detail::from_bytes<Arguments>(arguments_.back());
  }

  target on;
};

}  // namespace lanesort::test
