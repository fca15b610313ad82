#include "common/elementwise/operations.hpp"

#include <lanesort/arithmetic.hpp>

#include "common/elementwise/constant.hpp"
#include "common/elementwise/reals.hpp"
#include "common/elementwise/repeats.hpp"
#include "common/layout/shapes.hpp"
#include "common/runtime/execute.hpp"

namespace lanesort {

using namespace detail;

namespace {

map_operation on_type(const map_kernel& kernel, dtype type, u32 operation = 0) {
  return {{&kernel, {0, 0, size_of(type), type == dtype::bfloat16}}, operation};
}

map_operation checked_operation(u32 operation, const input& first) {
  const dtype type = first.view->dtype();
  require(is_key(type) && type != dtype::boolean, first.name, " has type ", type,
          ", which has no arithmetic");
  if (operation == BINARY_DIVIDE && is_unsigned_integer(type)) operation = BINARY_DIVIDE_UNSIGNED;
  return on_type(is_float(type) ? float_binary_kernel : integer_binary_kernel, type, operation);
}

any_view fitted(const input& given, const any_view& out, const binary_options& options) {
  return (options.tile ? as_pattern : broadcast)(given.name, *given.view, out.shape());
}

void binary(const char* call, u32 operation, const queue& q, const any_view& a, const any_view& b,
            const any_view& out, const binary_options& options) {
  named(call, [&] {
    const map_operation work = checked_operation(operation, {"a", &a});
    check_same_type({"a", &a}, {"b", &b});
    check_same_type({"a", &a}, {"out", &out});
    const any_view left = fitted({"a", &a}, out, options);
    const any_view right = fitted({"b", &b}, out, options);
    const checked_call checked(q, {{"a", &left}, {"b", &right}}, {{"out", &out, {&left, &right}}});
    if (out.empty()) return;
    execute(checked, [&](plan& launches) {
      check_can_compute(launches.device, out.dtype());
      plan_repeating(launches, work, left, right, out);
    });
  });
}

enum class number_is { a, b };

void with_number(const char* call, u32 operation, const queue& q, const any_view& elements,
                 const scalar& number, number_is side, const any_view& out, const binary_options& options) {
  named(call, [&] {
    const bool first = side == number_is::a;
    const input given{first ? "b" : "a", &elements};
    const map_operation work = checked_operation(operation, given);
    const constant value = checked_constant(first ? "a" : "b", number, elements.dtype());
    check_same_type(given, {"out", &out});
    const any_view other = fitted(given, out, options);
    const checked_call checked(q, {{given.name, &other}}, {{"out", &out, {&other}}});
    if (out.empty()) return;
    execute(checked, [&](plan& launches) {
      check_can_compute(launches.device, out.dtype());
      const any_view repeated = plan_constant(launches, value, out.shape());
      plan_repeating(launches, work, first ? repeated : other, first ? other : repeated, out);
    });
  });
}

}  // namespace

void detail::plan_sum_of_few(plan& out, const any_view& x, const any_view& destination) {
  i64 stride = 0;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (x.shape()[axis] != destination.shape()[axis]) stride = x.strides()[axis];
  }
  const i64 last = x.size() / destination.size() - 1;
  const auto term = [&](i64 i) {
    return x.as_strided(destination.shape(), x.strides(), std::min(i, last) * stride);
  };
  const any_view first = term(0), second = term(1), third = term(2);
  plan_map(out, on_type(sum_few_kernel, x.dtype(), static_cast<u32>(last)), {&first, &second, &third},
           destination);
}

void add(const queue& q, const any_view& a, const any_view& b, const any_view& out,
         const binary_options& options) {
  binary("add", BINARY_ADD, q, a, b, out, options);
}

void subtract(const queue& q, const any_view& a, const any_view& b, const any_view& out,
              const binary_options& options) {
  binary("subtract", BINARY_SUBTRACT, q, a, b, out, options);
}

void multiply(const queue& q, const any_view& a, const any_view& b, const any_view& out,
              const binary_options& options) {
  binary("multiply", BINARY_MULTIPLY, q, a, b, out, options);
}

void divide(const queue& q, const any_view& a, const any_view& b, const any_view& out,
            const binary_options& options) {
  binary("divide", BINARY_DIVIDE, q, a, b, out, options);
}

void add(const queue& q, const any_view& a, const scalar& b, const any_view& out,
         const binary_options& options) {
  with_number("add", BINARY_ADD, q, a, b, number_is::b, out, options);
}

void add(const queue& q, const scalar& a, const any_view& b, const any_view& out,
         const binary_options& options) {
  with_number("add", BINARY_ADD, q, b, a, number_is::a, out, options);
}

void subtract(const queue& q, const any_view& a, const scalar& b, const any_view& out,
              const binary_options& options) {
  with_number("subtract", BINARY_SUBTRACT, q, a, b, number_is::b, out, options);
}

void subtract(const queue& q, const scalar& a, const any_view& b, const any_view& out,
              const binary_options& options) {
  with_number("subtract", BINARY_SUBTRACT, q, b, a, number_is::a, out, options);
}

void multiply(const queue& q, const any_view& a, const scalar& b, const any_view& out,
              const binary_options& options) {
  with_number("multiply", BINARY_MULTIPLY, q, a, b, number_is::b, out, options);
}

void multiply(const queue& q, const scalar& a, const any_view& b, const any_view& out,
              const binary_options& options) {
  with_number("multiply", BINARY_MULTIPLY, q, b, a, number_is::a, out, options);
}

void divide(const queue& q, const any_view& a, const scalar& b, const any_view& out,
            const binary_options& options) {
  with_number("divide", BINARY_DIVIDE, q, a, b, number_is::b, out, options);
}

void divide(const queue& q, const scalar& a, const any_view& b, const any_view& out,
            const binary_options& options) {
  with_number("divide", BINARY_DIVIDE, q, b, a, number_is::a, out, options);
}

void sigmoid(const queue& q, const any_view& x, const any_view& out) {
  named("sigmoid", [&] {
    check_is_float({"x", &x});
    check_same_type({"x", &x}, {"out", &out});
    const any_view from = broadcast("x", x, out.shape());
    const checked_call checked(q, {{"x", &from}}, {{"out", &out, {&from}}});
    if (out.empty()) return;
    execute(checked, [&](plan& launches) {
      check_can_compute(launches.device, x.dtype());
      plan_map(launches, on_type(sigmoid_kernel, x.dtype()), {&from}, out);
    });
  });
}

}  // namespace lanesort
