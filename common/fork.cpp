#include "common/fork.hpp"

#include <pthread.h>

#include "common/failure.hpp"

namespace lanesort::detail {
namespace {

bool forked = false;  // set while the child has only one thread

}  // namespace

void enter_driver() {
  [[maybe_unused]] static const int watching = pthread_atfork(nullptr, nullptr, [] { forked = true; });
  if (forked) {
    fail(errc::unsupported,
         "this process was forked after its parent had used a device driver, and drivers do not survive a "
         "fork; start child processes with spawn (or fork and exec), or fork before the first call");
  }
}

bool in_forked_child() noexcept { return forked; }

}  // namespace lanesort::detail
