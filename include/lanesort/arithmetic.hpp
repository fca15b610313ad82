#pragma once

#include <lanesort/detail/operand_types.hpp>
#include <lanesort/queue.hpp>
#include <lanesort/scalar.hpp>
#include <lanesort/view.hpp>

#include <cstdint>

namespace lanesort {

struct binary_options {
  /// An extent of either input that divides the output's repeats along that axis, as in ggml.
  bool tile = false;
};

struct sum_options {
  axes axis = -1;
};

struct group_norm_options {
  std::int64_t groups = 0;  ///< must be given, and divide the channels
  double epsilon = 1e-5;    ///< added to the variance
  int channel_axis = 1;     ///< axis 0 is the batch
  bool silu = false;        ///< ends with y * sigmoid(y)
};

// The inputs broadcast to the output's shape, as in NumPy. Integers wrap.
// The output may be the very same view as an input.

LANESORT_API void add(const queue& q, const any_view& a, const any_view& b, const any_view& out,
                      const binary_options& options = {});

LANESORT_API void subtract(const queue& q, const any_view& a, const any_view& b, const any_view& out,
                           const binary_options& options = {});

LANESORT_API void multiply(const queue& q, const any_view& a, const any_view& b, const any_view& out,
                           const binary_options& options = {});

/// Integer division truncates, and x / 0 is 0.
LANESORT_API void divide(const queue& q, const any_view& a, const any_view& b, const any_view& out,
                         const binary_options& options = {});

// Either input may be a number. Such a call takes scratch to hold it.

LANESORT_API void add(const queue& q, const any_view& a, const scalar& b, const any_view& out,
                      const binary_options& options = {});
LANESORT_API void add(const queue& q, const scalar& a, const any_view& b, const any_view& out,
                      const binary_options& options = {});
LANESORT_API void subtract(const queue& q, const any_view& a, const scalar& b, const any_view& out,
                           const binary_options& options = {});
LANESORT_API void subtract(const queue& q, const scalar& a, const any_view& b, const any_view& out,
                           const binary_options& options = {});
LANESORT_API void multiply(const queue& q, const any_view& a, const scalar& b, const any_view& out,
                           const binary_options& options = {});
LANESORT_API void multiply(const queue& q, const scalar& a, const any_view& b, const any_view& out,
                           const binary_options& options = {});
LANESORT_API void divide(const queue& q, const any_view& a, const scalar& b, const any_view& out,
                         const binary_options& options = {});
LANESORT_API void divide(const queue& q, const scalar& a, const any_view& b, const any_view& out,
                         const binary_options& options = {});

/// 1 / (1 + exp(-x)).
LANESORT_API void sigmoid(const queue& q, const any_view& x, const any_view& out);

/// The type of a sum: a float's own, `uint64_t` for unsigned integers, and `int64_t` for the others and
/// `bool`.
constexpr dtype sum_type(dtype type) noexcept {
  return is_float(type) ? type : is_unsigned_integer(type) ? dtype::uint64 : dtype::int64;
}

/// `out` has the shape of `x`, with extent 1 on each summed axis, and its `sum_type`.
LANESORT_API void sum(const queue& q, const any_view& x, const any_view& out,
                      const sum_options& options = {});

/// Gives each group of channels of each sample mean 0 and variance 1. `out` may be the very same view as `x`.
LANESORT_API void group_norm(const queue& q, const any_view& x, const any_view& out,
                             const group_norm_options& options);

/// Then multiplies by `scale`, which has one entry for each channel.
LANESORT_API void group_norm(const queue& q, const any_view& x, const any_view& scale, const any_view& out,
                             const group_norm_options& options);

/// Then also adds `bias`, which has the shape of `scale`.
LANESORT_API void group_norm(const queue& q, const any_view& x, const any_view& scale, const any_view& bias,
                             const any_view& out, const group_norm_options& options);

namespace detail {

template <class T>
const any_view& as_numbers(const view<T>& operand) {
  static_assert(is_key(dtype_of<T>) && dtype_of<T> != dtype::boolean,
                "lanesort: arithmetic takes an integer of up to 64 bits, half, bfloat16, float or double");
  return operand;
}

template <class T>
const any_view& as_floats(const view<T>& operand) {
  static_assert(is_float(dtype_of<T>), "lanesort: this operation takes half, bfloat16, float or double");
  return operand;
}

template <class First, class T>
const any_view& as_same_type(const view<T>& operand) {
  static_assert(dtype_of<First> == dtype_of<T>, "lanesort: the operands must share one element type");
  return operand;
}

}  // namespace detail

template <class A, class B, class Out>
void add(const queue& q, const view<A>& a, const view<B>& b, const view<Out>& out,
         const binary_options& options = {}) {
  add(q, detail::as_numbers(a), detail::as_same_type<A>(b), detail::as_output_of<A>(out), options);
}

template <class A, class B, class Out>
void subtract(const queue& q, const view<A>& a, const view<B>& b, const view<Out>& out,
              const binary_options& options = {}) {
  subtract(q, detail::as_numbers(a), detail::as_same_type<A>(b), detail::as_output_of<A>(out), options);
}

template <class A, class B, class Out>
void multiply(const queue& q, const view<A>& a, const view<B>& b, const view<Out>& out,
              const binary_options& options = {}) {
  multiply(q, detail::as_numbers(a), detail::as_same_type<A>(b), detail::as_output_of<A>(out), options);
}

template <class A, class B, class Out>
void divide(const queue& q, const view<A>& a, const view<B>& b, const view<Out>& out,
            const binary_options& options = {}) {
  divide(q, detail::as_numbers(a), detail::as_same_type<A>(b), detail::as_output_of<A>(out), options);
}

template <class A, class Out>
void add(const queue& q, const view<A>& a, const scalar& b, const view<Out>& out,
         const binary_options& options = {}) {
  add(q, detail::as_numbers(a), b, detail::as_output_of<A>(out), options);
}

template <class B, class Out>
void add(const queue& q, const scalar& a, const view<B>& b, const view<Out>& out,
         const binary_options& options = {}) {
  add(q, a, detail::as_numbers(b), detail::as_output_of<B>(out), options);
}

template <class A, class Out>
void subtract(const queue& q, const view<A>& a, const scalar& b, const view<Out>& out,
              const binary_options& options = {}) {
  subtract(q, detail::as_numbers(a), b, detail::as_output_of<A>(out), options);
}

template <class B, class Out>
void subtract(const queue& q, const scalar& a, const view<B>& b, const view<Out>& out,
              const binary_options& options = {}) {
  subtract(q, a, detail::as_numbers(b), detail::as_output_of<B>(out), options);
}

template <class A, class Out>
void multiply(const queue& q, const view<A>& a, const scalar& b, const view<Out>& out,
              const binary_options& options = {}) {
  multiply(q, detail::as_numbers(a), b, detail::as_output_of<A>(out), options);
}

template <class B, class Out>
void multiply(const queue& q, const scalar& a, const view<B>& b, const view<Out>& out,
              const binary_options& options = {}) {
  multiply(q, a, detail::as_numbers(b), detail::as_output_of<B>(out), options);
}

template <class A, class Out>
void divide(const queue& q, const view<A>& a, const scalar& b, const view<Out>& out,
            const binary_options& options = {}) {
  divide(q, detail::as_numbers(a), b, detail::as_output_of<A>(out), options);
}

template <class B, class Out>
void divide(const queue& q, const scalar& a, const view<B>& b, const view<Out>& out,
            const binary_options& options = {}) {
  divide(q, a, detail::as_numbers(b), detail::as_output_of<B>(out), options);
}

template <class T, class Out>
void sigmoid(const queue& q, const view<T>& x, const view<Out>& out) {
  sigmoid(q, detail::as_floats(x), detail::as_output_of<T>(out));
}

template <class T, class Out>
void sum(const queue& q, const view<T>& x, const view<Out>& out, const sum_options& options = {}) {
  static_assert(is_key(dtype_of<T>), "lanesort: a sum takes bool, an integer of up to 64 bits or a float");
  static_assert(
      dtype_of<Out> == sum_type(dtype_of<T>),
      "lanesort: a sum of floats has their type, of unsigned integers uint64_t, and otherwise int64_t");
  sum(q, detail::erased(x), detail::as_output_of<Out>(out), options);
}

template <class T, class Out>
void group_norm(const queue& q, const view<T>& x, const view<Out>& out, const group_norm_options& options) {
  group_norm(q, detail::as_floats(x), detail::as_output_of<T>(out), options);
}

template <class T, class Scale, class Out>
void group_norm(const queue& q, const view<T>& x, const view<Scale>& scale, const view<Out>& out,
                const group_norm_options& options) {
  group_norm(q, detail::as_floats(x), detail::as_same_type<T>(scale), detail::as_output_of<T>(out), options);
}

template <class T, class Scale, class Bias, class Out>
void group_norm(const queue& q, const view<T>& x, const view<Scale>& scale, const view<Bias>& bias,
                const view<Out>& out, const group_norm_options& options) {
  group_norm(q, detail::as_floats(x), detail::as_same_type<T>(scale), detail::as_same_type<T>(bias),
             detail::as_output_of<T>(out), options);
}

}  // namespace lanesort
