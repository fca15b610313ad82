#pragma once

// Releasing the GIL, in a process that may exit while a daemon thread is inside a call.

#include <nanobind/nanobind.h>
#include <lanesort/queue.hpp>

namespace lanesort::python {

// Releases the GIL for its lifetime. The process does not exit until that ends. If the interpreter has shut
// down by then, the destructor never returns.
class without_gil {
 public:
  without_gil();
  without_gil(const without_gil&) = delete;
  without_gil& operator=(const without_gil&) = delete;
  ~without_gil();

 private:
  PyThreadState* thread_;
};

// Keeps a queue until the process exits, and then waits for its work. The caller holds the GIL.
void finish_at_exit(const queue& q);

// To be called once, when the module loads.
void wait_for_calls_at_exit();

}  // namespace lanesort::python
