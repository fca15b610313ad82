#include <lanesort/opencl.hpp>

#include <deque>

#include "tests/support/floats.hpp"
#include "tests/support/guarded.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/targets.hpp"
#include "tests/transform_functors.hpp"

namespace lanesort::test {
namespace {

constexpr bool with_cuda = LANESORT_WITH_CUDA != 0;

bool is_cuda(const queue& q) { return q.device().backend() == backend::cuda; }

using views = std::vector<any_view>;
using numbers = std::vector<long double>;

// One operation as a functor, as an expression and on the host.
struct user_operation {
  std::vector<dtype> inputs;
  dtype result;
  void (*run)(const queue& q, const views& in, const any_view& out);
  long double (*reference)(const numbers& in);
};

user_operation scale() {
  return {{dtype::float16},
          dtype::float16,
          [](const queue& q, const views& in, const any_view& out) {
            if constexpr (with_cuda) {
              if (is_cuda(q)) return scale_on_cuda(q, 1.5F, in[0], out);
            }
            transform(q, "a * 1.5f", in[0], out);
          },
          [](const numbers& in) { return in[0] * 1.5L; }};
}

user_operation choose() {
  return {{dtype::boolean, dtype::bfloat16, dtype::int8},
          dtype::float32,
          [](const queue& q, const views& in, const any_view& out) {
            if constexpr (with_cuda) {
              if (is_cuda(q)) return choose_on_cuda(q, in[0], in[1], in[2], out);
            }
            transform(q, std::string("a ? b : c  // a comment"), in[0], in[1], in[2], out);
          },
          [](const numbers& in) { return in[0] != 0 ? in[1] : in[2]; }};
}

user_operation compare() {
  return {{dtype::int64, dtype::uint16},
          dtype::boolean,
          [](const queue& q, const views& in, const any_view& out) {
            if constexpr (with_cuda) {
              if (is_cuda(q)) return compare_on_cuda(q, in[0], in[1], out);
            }
            transform(q, "a % 65536 < b", in[0], in[1], out);
          },
          [](const numbers& in) { return static_cast<i64>(in[0]) % 65536 < in[1] ? 1.0L : 0.0L; }};
}

// `place` gives each input its placement, and then the output.
void check_transform(const target& on, const user_operation& operation, const dims& shape,
                     const std::function<placement(std::size_t)>& place) {
  INFO(name_of(operation.result), " ", to_string(shape));
  std::vector<host_array> data;
  std::deque<guarded_view> held;
  views in;
  for (const dtype type : operation.inputs) {
    data.push_back(make_data(type, shape, distribution::uniform, in.size()));
    in.push_back(held.emplace_back(on.q, data.back(), place(in.size())).view());
  }
  const guarded_view out(on.q, operation.result, shape, place(in.size()));
  operation.run(on.q, in, out.view());

  host_array wanted(operation.result, shape);
  numbers elements(data.size());
  for (i64 i = 0; i < wanted.size(); ++i) {
    for (std::size_t k = 0; k < data.size(); ++k) elements[k] = data[k].value(i);
    wanted.set_value(i, static_cast<double>(operation.reference(elements)));
  }
  check_same("out", out.read(), wanted);
}

// Each subset of the inputs in turn is transposed.
void check_transposes(const target& on, const user_operation& operation, i64 rows, i64 columns) {
  for (std::size_t turned = 0; turned < std::size_t{1} << operation.inputs.size(); ++turned) {
    check_transform(on, operation, {rows, columns}, [&](std::size_t k) {
      return (turned >> k & 1) != 0 ? placement{{1, rows}} : placement{{columns, 1}};
    });
  }
}

}  // namespace

TEST_CASE("transform: three inputs of mixed widths share a tile" * doctest::test_suite("races")) {
  on_each_device([](const target& on) { check_transposes(on, choose(), 24, 36); });
}

TEST_CASE("transform: one to three inputs, on every path and with random strides") {
  on_each_row([](const target& on) {
    for (const user_operation& operation : {scale(), choose(), compare()}) {
      check_transposes(on, operation, 80, 136);
      check_transposes(on, operation, 37, 45);
      for (u64 seed = 0; seed < 20; ++seed) {
        random_source random(seed);
        const dims shape = random_shape(random, static_cast<int>(seed % 5), 5000);
        check_transform(on, operation, shape,
                        [&](std::size_t /*k*/) { return random_placement(shape, random); });
      }
    }
  });
}

TEST_CASE("transform: in place, broadcast, and prepared") {
  on_each_device([](const target& on) {
    const array<half> x = upload(on.q, std::vector{half(2), half(-4)});
    const array<half> out(on.q, {3, 2});
    CHECK(prepare(on.q, [&](queue& dry) { scale().run(dry, {x}, x); }) == 0);
    scale().run(on.q, {x}, x);
    scale().run(on.q, {x}, out);
    const std::vector<half> got = download(on.q, out);
    CHECK(std::vector<float>(got.begin(), got.end()) == std::vector<float>{4.5, -9, 4.5, -9, 4.5, -9});
    check_refusal({"transform: ", "[3, 2]", "[2]"}, [&] { scale().run(on.q, {out}, x); });
    check_refusal({"transform: ", "overlaps a"}, [&] { scale().run(on.q, {x.flip(0)}, x); });
  });
}

TEST_CASE("transform: an expression reads and writes every type") {
  on_devices_of(backend::opencl, [](const target& on) {
    for (const dtype type : key_types) {
      if (type == dtype::float64 && !on.profile.has_double) continue;
      INFO(std::string(name_of(type)));
      const host_array data = make_data(type, {101}, distribution::uniform, 1);
      const device_array x = to_device(on.q, data);
      transform(on.q, "a < 0 ? a : 1", x.elements, x.elements);
      host_array wanted = data;
      for (i64 i = 0; i < data.size(); ++i) {
        if (data.value(i) >= 0) wanted.set_value(i, 1);
      }
      check_same("out", to_host(on.q, x.elements), wanted);
    }
  });
}

TEST_CASE("transform: a choice between a narrow integer and a constant") {
  on_devices_of(backend::opencl, [](const target& on) {
    for (const dtype type : {dtype::int8, dtype::uint8, dtype::int16}) {
      INFO(std::string(name_of(type)));
      const host_array data = make_data(type, {101}, distribution::uniform, 1);
      const device_array x = to_device(on.q, data), out = make_array(on.q, dtype::float32, {101});
      transform(on.q, "(a < '?' ? a : 1) + (a % 2 == 0 ? 0.5f : a)", x.elements, out.elements);
      host_array wanted(dtype::float32, {101});
      for (i64 i = 0; i < data.size(); ++i) {
        const auto a = static_cast<int>(data.value(i));
        wanted.set_value(i, (a < '?' ? a : 1) + (a % 2 == 0 ? 0.5 : a));
      }
      check_same("out", to_host(on.q, out.elements), wanted);
    }
  });
}

TEST_CASE("transform: a text that is reused for another expression means the new one") {
  on_devices_of(backend::opencl, [](const target& on) {
    const array<int> x = upload(on.q, std::vector{10});
    std::string text = "a + 3";
    transform(on.q, text, x, x);
    text[2] = '*';
    transform(on.q, text, x, x);
    CHECK(download(on.q, x) == std::vector{39});
  });
}

TEST_CASE("transform: what each backend alone takes, and refuses") {
  on_each_device([](const target& on) {
    const array<int> x = upload(on.q, std::vector{1, 2});
    const array<point> points = upload(on.q, std::vector<point>{{1, 2}, {3, 4}});
    if (!is_cuda(on.q)) {
      check_refusal({"transform: ", "does not compile", "undeclared identifier"},
                    [&] { transform(on.q, "a + b", x, x); });
      check_refusal({"transform: ", "empty"}, [&] { transform(on.q, "", x, x); });
      check_refusal({"transform: ", "bytes16"}, [&] { transform(on.q, "a", points, x); });
      CHECK(download(on.q, x) == std::vector{1, 2});
    }
    if constexpr (with_cuda) {
      if (!is_cuda(on.q)) {
        return check_refusal({"transform: ", "CUDA queue"}, [&] { mirror_on_cuda(on.q, points, points); });
      }
      check_refusal({"transform: ", "OpenCL queue"}, [&] { transform(on.q, "a", x, x); });
      mirror_on_cuda(on.q, points, points);
      const point last = download(on.q, points).back();
      CHECK((last.x == 4 && last.y == 3));
    }
  });
}

}  // namespace lanesort::test
