#include "gil.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

namespace lanesort::python {
namespace {

// This rises only under the GIL, which no other thread gets once the interpreter has begun to shut down.
std::atomic<int> threads_in_calls = 0;

// These are never destroyed, since a driver may be gone before the static objects of this file are.
std::vector<queue>* queues = nullptr;

// A forked child has none of its parent's other threads, and cannot use its queues.
void start_afresh() {
  threads_in_calls = 0;
  queues = new std::vector<queue>;
}

// This runs after the interpreter's shutdown and before that of the drivers, which crash if they still have
// work. PoCL, for one, compiles a kernel on a thread of its own after the launch has returned.
void wait_for_calls() {
  while (threads_in_calls > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  for (const queue& q : *queues) {
    try {
      q.finish();
    } catch (const error&) {  // A device that has failed has no work left, and no caller is left to tell.
    }
  }
}

}  // namespace

without_gil::without_gil() {
  ++threads_in_calls;
  thread_ = PyEval_SaveThread();
}

without_gil::~without_gil() {
  --threads_in_calls;
  try {
    PyEval_RestoreThread(thread_);
  } catch (...) {
    // Before 3.14, Python ends a thread that asks for the GIL too late by unwinding its stack, which aborts
    // the process in any noexcept function. The thread sleeps instead, as it does in later versions.
    while (true) pause();
  }
}

void finish_at_exit(const queue& q) { queues->push_back(q); }

void wait_for_calls_at_exit() {
  start_afresh();
  if (pthread_atfork(nullptr, nullptr, start_afresh) != 0 || Py_AtExit(wait_for_calls) != 0) {
    throw nanobind::import_error("lanesort could not register its handlers for fork and exit");
  }
  // What a daemon thread holds is never freed, and nanobind would report that as a leak.
  nanobind::set_leak_warnings(false);
}

}  // namespace lanesort::python
