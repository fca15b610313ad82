// lanesort as a guest of an OpenCL application.

#if LANESORT_WITH_OPENCL

#include <CL/cl.h>
#include <sys/resource.h>
#include <unistd.h>
#include <lanesort/opencl.hpp>

#include <chrono>
#include <fstream>
#include <locale>
#include <numeric>
#include <thread>

#include "tests/support/gate.hpp"
#include "tests/support/operations.hpp"
#include "tests/support/refusal.hpp"

namespace lanesort::test {
namespace {

void must(cl_int status) { REQUIRE(status == CL_SUCCESS); }

// A context of the application's own on a target's device, and what it makes there.
class application {
 public:
  explicit application(const target& on) {
    must(clGetCommandQueueInfo(opencl_queue(on.q), CL_QUEUE_DEVICE, sizeof(cl_device_id), &device_, nullptr));
    context_ = {clCreateContext(nullptr, 1, &device_, nullptr, nullptr, nullptr), clReleaseContext};
    REQUIRE(context_ != nullptr);
  }

  cl_context context() const { return context_.get(); }

  std::shared_ptr<_cl_command_queue> make_queue(cl_command_queue_properties properties = 0) const {
    cl_command_queue made = clCreateCommandQueue(context_.get(), device_, properties, nullptr);
    if (made == nullptr) return {};
    return {made, clReleaseCommandQueue};
  }

  std::shared_ptr<_cl_mem> make_buffer(std::size_t bytes, cl_mem_flags flags = CL_MEM_READ_WRITE) const {
    return {clCreateBuffer(context_.get(), flags, bytes, nullptr, nullptr), clReleaseMemObject};
  }

 private:
  cl_device_id device_ = nullptr;
  std::shared_ptr<_cl_context> context_;
};

cl_uint references_to(cl_context context) {
  cl_uint count = 0;
  must(clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, nullptr));
  return count;
}

// A driver may hold on to finished commands for a moment.
cl_uint references_once_settled(cl_context context, cl_uint wanted) {
  for (int tries = 0; tries < 500 && references_to(context) > wanted; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return references_to(context);
}

}  // namespace

TEST_CASE("opencl: arithmetic on a buffer whose host memory starts within a vector") {
  on_devices_of(backend::opencl, [](const target& own) {
    constexpr i64 count = 1 << 19;
    std::vector<int> host(count + 1), wanted(count);
    std::iota(host.begin(), host.end(), -1);
    std::ranges::transform(host.begin() + 1, host.end(), wanted.begin(), [](int x) { return 2 * x; });
    const application app(own);
    const std::shared_ptr<_cl_mem> buffer(
        clCreateBuffer(app.context(), CL_MEM_USE_HOST_PTR, count * sizeof(int), host.data() + 1, nullptr),
        clReleaseMemObject);
    const queue q = from_opencl(app.make_queue().get());
    const view<int> x = from_opencl<int>(buffer.get(), {count});
    const array<int> sums(q, {count});
    add(q, x, x, sums);
    CHECK((download(q, sums) == wanted));
    copy(q, sums, x);
    CHECK((download(q, x) == wanted));
  });
}

TEST_CASE("opencl: no prepared call waits for the queue, nor does making or freeing an array") {
  on_each_path(
      [](const target& on, const sample_call& call) {
        call.fill(1);
        on.q.trim_pool();
        prepare(on.q, call);
        gate closed(on.q);
        call(on.q);
        static_cast<void>(array<int>(on.q, {1000}));
        CHECK(closed.open());
        on.q.finish();
      },
      backend::opencl);
}

TEST_CASE("opencl: a borrowed queue keeps its order with the application's commands") {
  on_devices_of(backend::opencl, [](const target& on) {
    const application own(on);
    const auto commands = own.make_queue();
    const std::vector input{9, 3, 1, 4, 2, 0};
    std::vector<int> output(input.size());
    const std::size_t bytes = input.size() * sizeof(int);
    const auto buffer = own.make_buffer(bytes);
    const queue q = from_opencl(commands.get());
    const view<int> middle = from_opencl<int>(buffer.get(), {4}, {1}, 1);
    must(clEnqueueWriteBuffer(commands.get(), buffer.get(), CL_FALSE, 0, bytes, input.data(), 0, nullptr,
                              nullptr));
    sort(q, middle, middle);
    must(clEnqueueReadBuffer(commands.get(), buffer.get(), CL_TRUE, 0, bytes, output.data(), 0, nullptr,
                             nullptr));
    CHECK(output == std::vector{9, 1, 2, 3, 4, 0});
    CHECK(q.device().id() == on.q.device().id());
    CHECK(opencl_queue(q) == commands.get());
    CHECK(opencl_buffer(middle) == buffer.get());
  });
}

TEST_CASE("opencl: refuses what it cannot safely borrow") {
  on_devices_of(backend::opencl, [](const target& on) {
    const application own(on);
    const queue q = from_opencl(own.make_queue().get());
    const auto buffer = own.make_buffer(16);
    const auto constant = own.make_buffer(16, CL_MEM_READ_ONLY);
    const view<int> x = from_opencl<int>(buffer.get(), {4});
    check_refusal({"from_opencl: ", "null"}, [] { from_opencl(nullptr); });
    check_refusal({"from_opencl: ", "null"}, [] { from_opencl<int>(nullptr, {1}); });
    check_refusal({"from_opencl: ", "[5]", "4 elements"}, [&] { from_opencl<int>(buffer.get(), {5}); });
    check_refusal({"from_opencl: ", "offset 1"}, [&] { from_opencl<int>(buffer.get(), {4}, {1}, 1); });
    check_refusal({"sort: ", "another device or context"}, [&] { sort(on.q, x, x); });
    check_refusal({"sort: ", "read-only"},
                  [&] { sort(q, x, from_opencl(constant.get(), dtype::int32, {4}, {1})); });
    check_refusal({"from_opencl: ", "CL_MEM_WRITE_ONLY"},
                  [&] { from_opencl<int>(own.make_buffer(16, CL_MEM_WRITE_ONLY).get(), {4}); });
    if (const auto unordered = own.make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) {
      check_refusal(errc::unsupported, {"from_opencl: ", "out of order"},
                    [&] { from_opencl(unordered.get()); });
    }
    const view<float> nothing = from_opencl<float>(nullptr, {0, 5});
    CHECK_NOTHROW(sort(q, nothing, nothing));
  });
}

TEST_CASE("opencl: a sub-buffer overlaps what its parent does") {
  on_devices_of(backend::opencl, [](const target& on) {
    const application own(on);
    const queue q = from_opencl(own.make_queue().get());
    constexpr i64 part = 1024;  // elements, and so a multiple of any device's alignment
    const auto parent = own.make_buffer(3 * part * sizeof(int));
    const auto sub_buffer = [&](std::size_t first_part) {
      const cl_buffer_region place{first_part * part * sizeof(int), 2 * part * sizeof(int)};
      return std::shared_ptr<_cl_mem>(
          clCreateSubBuffer(parent.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &place, nullptr),
          clReleaseMemObject);
    };
    const auto front = sub_buffer(0), back = sub_buffer(1);
    const view<int> all = from_opencl<int>(parent.get(), {3 * part});
    const view<int> early = from_opencl<int>(front.get(), {2 * part});
    const view<int> late = from_opencl<int>(back.get(), {2 * part});
    CHECK(opencl_buffer(late) == back.get());
    check_refusal({"from_opencl: ", "outside"}, [&] { from_opencl<int>(front.get(), {2 * part + 1}); });
    check_refusal({"copy: ", "overlaps source"}, [&] { copy(q, all.slice(0, 0, 2 * part), late); });
    check_refusal({"copy: ", "overlaps source"}, [&] { copy(q, early, late); });
    q.set_scratch(from_opencl<std::byte>(back.get(), {16}));
    check_refusal({"sort: ", "overlaps the scratch"}, [&] { sort(q, all, all); });
    q.set_scratch({});

    std::vector<int> numbers(3 * part);
    std::iota(numbers.begin(), numbers.end(), 0);
    upload(q, numbers.data(), all);
    copy(q, early.slice(0, 0, part), late.slice(0, part, 2 * part));
    std::copy_n(numbers.begin(), part, numbers.begin() + 2 * part);
    CHECK(download(q, all) == numbers);
    CHECK(download(q, late) == std::vector(numbers.begin() + part, numbers.end()));
  });
}

TEST_CASE("opencl: the application's locale reaches neither build options nor messages") {
  struct german : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  on_devices_of(backend::opencl, [](const target& on) {
    const queue q = from_opencl(application(on).make_queue().get());  // A new context has no programs yet.
    const auto x = upload(q, std::vector{2.0F, 3.0F, 1.0F});
    const std::locale before = std::locale::global(std::locale(std::locale::classic(), new german));
    CHECK_NOTHROW(sort(q, x, x));
    CHECK_THROWS_WITH(sort(q, x, x, {.axis = 1234}), "sort: axis 1234 is out of range for rank 1");
    std::locale::global(before);
    CHECK(download(q, x) == std::vector{1.0F, 2.0F, 3.0F});
  });
}

// Each buffer, command queue and program holds its context, and each kernel its program.
#ifndef __SANITIZE_ADDRESS__  // Its allocator ends the process instead of failing.
TEST_CASE("opencl: an array past the memory limit of the process is refused on a CPU") {
  on_devices_of(backend::opencl, [](const target& on) {
    if (on.q.device().is_gpu()) return;
    const i64 bytes = std::min(on.profile.max_allocation, i64{1} << 30);
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    rlimit before{};
    REQUIRE(getrlimit(RLIMIT_AS, &before) == 0);
    const rlimit tight{pages * static_cast<rlim_t>(getpagesize()) + static_cast<rlim_t>(bytes / 2),
                       before.rlim_max};
    REQUIRE(setrlimit(RLIMIT_AS, &tight) == 0);
    check_refusal(errc::out_of_memory, {"array: "}, [&] { array<std::byte>(on.q, {bytes}); });
    REQUIRE(setrlimit(RLIMIT_AS, &before) == 0);
    CHECK(download(on.q, upload(on.q, std::vector{7})) == std::vector{7});
  });
}
#endif

TEST_CASE("opencl: a thousand queues leave no object behind in their context") {
  on_devices_of(backend::opencl, [](const target& on) {
    const application own(on);
    const cl_uint before = references_to(own.context());
    {
      const queue keeps_programs = from_opencl(own.make_queue().get());
      const array<float> x = upload(keeps_programs, std::vector<float>{1, 2, 3, 4}, {1, 2, 2});
      check_refusal({"transform: ", "does not compile"}, [&] { transform(keeps_programs, "?", x, x); });
      for (int i = 0; i < 1000; ++i) {
        const queue q = from_opencl(own.make_queue().get());
        const auto buffer = own.make_buffer(4 * sizeof(float));
        const view<float> out = from_opencl<float>(buffer.get(), x.shape());
        group_norm(q, x, out, {.groups = 1});  // takes scratch
        download(q, out.flip(1));              // takes an array
      }
    }
    CHECK(references_once_settled(own.context(), before) == before);
  });
}

TEST_CASE("opencl: a thousand queues of the library's own leave no reference to its context") {
  on_devices_of(backend::opencl, [](const target& on) {
    on.q.finish();
    const cl_uint before = references_to(opencl_context(on.q));
    for (int i = 0; i < 1000; ++i) upload(queue(on.q.device()), std::vector{i});
    CHECK(references_once_settled(opencl_context(on.q), before) <= before);
  });
}

}  // namespace lanesort::test

#endif
