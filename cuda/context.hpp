#pragma once

// Which of the driver's contexts a thread's calls go to.

namespace lanesort::detail {

// Makes a device current, and then leaves the thread as it was, even if it had no context at all.
// cudaSetDevice cannot do that: to go back to a device that was never chosen, it makes a context on GPU 0.
class current_device {
 public:
  explicit current_device(int device);
  ~current_device();
  current_device(const current_device&) = delete;
  current_device& operator=(const current_device&) = delete;

 private:
  bool pushed_ = false;
};

// Whether this thread has a context. Asking makes none.
bool has_current_context();

}  // namespace lanesort::detail
