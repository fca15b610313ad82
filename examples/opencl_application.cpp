// lanesort inside an OpenCL application: on its queue and its buffer, in order with its own commands.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <lanesort/opencl.hpp>

#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

namespace ls = lanesort;

namespace {

void check(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(status));
}

}  // namespace

int main() try {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  if (clGetPlatformIDs(1, &platform, nullptr) != CL_SUCCESS ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) != CL_SUCCESS) {
    std::puts("found no OpenCL device");
    return 77;
  }

  // The application keeps its jobs as records of a priority and an id.
  std::vector<cl_int> jobs{3, 100, 9, 101, 3, 102, 5, 103};
  const std::size_t bytes = jobs.size() * sizeof(cl_int);
  cl_int status = CL_SUCCESS;
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
  check(status);
  cl_command_queue commands = clCreateCommandQueue(context, device, 0, &status);
  check(status);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, &status);
  check(status);
  check(clEnqueueWriteBuffer(commands, buffer, CL_FALSE, 0, bytes, jobs.data(), 0, nullptr, nullptr));

  // Each field is a view with a stride of 2, so the records are sorted where they lie.
  const ls::queue q = ls::from_opencl(commands);
  const ls::view<cl_int> priorities = ls::from_opencl<cl_int>(buffer, {4}, {2}, 0);
  const ls::view<cl_int> ids = ls::from_opencl<cl_int>(buffer, {4}, {2}, 1);
  ls::sort_by_key(q, priorities, ids, priorities, ids, {.descending = true});

  check(clEnqueueReadBuffer(commands, buffer, CL_TRUE, 0, bytes, jobs.data(), 0, nullptr, nullptr));
  const bool right = jobs == std::vector<cl_int>{9, 101, 5, 103, 3, 100, 3, 102};
  std::printf("jobs by priority on %s: %s\n", q.device().name().c_str(), right ? "right" : "WRONG");

  check(clReleaseMemObject(buffer));
  check(clReleaseCommandQueue(commands));
  check(clReleaseContext(context));
  return right ? 0 : 1;
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return 1;
}
