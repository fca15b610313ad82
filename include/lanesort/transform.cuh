#pragma once

// The user's own elementwise operation on CUDA. This header needs nvcc; opencl.hpp has the OpenCL twin.
//
// The functor is copied to the device, where its const `operator()` gets one element of each input. The
// inputs broadcast and may differ in type; `lanesort::half` and `lanesort::bfloat16` read as `float`. The
// result is converted to the type of `out`, which may be the very same view as an input.

#include <lanesort/cuda.hpp>
#include <lanesort/detail/transform_kernel.cuh>

#include <string_view>
#include <type_traits>

namespace lanesort {

namespace detail {

// A text is an OpenCL expression.
template <class Functor>
using if_functor = std::enable_if_t<!std::is_convertible_v<const Functor&, std::string_view>>;

template <class Functor, class Out, class... In>
void transform_views(const queue& q, const Functor& functor, const view<Out>& out,
                     const view<In>&... inputs) {
  const functor_kernels<Functor, Out, std::remove_const_t<In>...> kernels(functor);
  transform_with(q, kernels, {&inputs...}, as_output_of<Out>(out));
}

}  // namespace detail

template <class Functor, class A, class Out, class = detail::if_functor<Functor>>
void transform(const queue& q, const Functor& functor, const view<A>& a, const view<Out>& out) {
  detail::transform_views(q, functor, out, a);
}

template <class Functor, class A, class B, class Out, class = detail::if_functor<Functor>>
void transform(const queue& q, const Functor& functor, const view<A>& a, const view<B>& b,
               const view<Out>& out) {
  detail::transform_views(q, functor, out, a, b);
}

template <class Functor, class A, class B, class C, class Out, class = detail::if_functor<Functor>>
void transform(const queue& q, const Functor& functor, const view<A>& a, const view<B>& b, const view<C>& c,
               const view<Out>& out) {
  detail::transform_views(q, functor, out, a, b, c);
}

}  // namespace lanesort
