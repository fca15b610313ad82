#include <lanesort/detail/cuda_functor.hpp>
#include <lanesort/opencl.hpp>

#include "common/elementwise/map.hpp"
#include "common/elementwise/reals.hpp"
#include "common/execute.hpp"
#include "common/shapes.hpp"

namespace lanesort {

using namespace detail;

namespace {

constexpr map_kernel transform_kernel("transform",
                                      {"WIDE", "TILED", "OUT_TYPE", "A_TYPE", "B_TYPE", "C_TYPE"},
                                      map_occupancy);

constexpr std::array input_names{"a", "b", "c"};

// As in opencl/transform.cl.
int type_code(const input& operand) {
  if (operand.view == nullptr) return 0;
  const dtype type = operand.view->dtype();
  require(is_key(type), operand.name, " has type ", type, ", which an expression cannot name");
  const int kind = is_unsigned_integer(type) ? 1
                   : is_signed_integer(type) ? 2
                   : type == dtype::bfloat16 ? 4
                   : is_float(type)          ? 3
                                             : 5;
  return 100 * kind + size_of(type);
}

void run_transform(const queue& q, const kernel_variant& variant, const map_inputs& given,
                   const any_view& out) {
  std::array<any_view, MAP_INPUTS> views;
  map_inputs inputs{};
  for (std::size_t k = 0; k < MAP_INPUTS && given[k] != nullptr; ++k) {
    views[k] = broadcast(input_names[k], *given[k], out.shape());
    inputs[k] = &views[k];
  }
  const checked_call checked(q, {{"a", inputs[0]}, {"b", inputs[1]}, {"c", inputs[2]}},
                             {{"out", &out, {inputs[0], inputs[1], inputs[2]}}});
  if (out.empty()) return;
  execute(checked, [&](plan& launches) {
    check_can_compute(launches.device, out.dtype());
    for (const any_view& view : views) check_can_compute(launches.device, view.dtype());
    plan_map(launches, {variant}, inputs, out);
  });
}

void transform_by(const queue& q, std::string_view expression, const map_inputs& inputs,
                  const any_view& out) {
  named("transform", [&] {
    require(q.device().backend() == backend::opencl,
            "an expression needs an OpenCL queue, but this one is on ", q.device().id());
    require(!expression.empty(), "the expression is empty");
    const parameter_values types{0,
                                 0,
                                 type_code({"out", &out}),
                                 type_code({"a", inputs[0]}),
                                 type_code({"b", inputs[1]}),
                                 type_code({"c", inputs[2]})};
    run_transform(q, {.source = &transform_kernel, .values = types, .expression = expression}, inputs, out);
  });
}

}  // namespace

void detail::transform_with(const queue& q, const cuda_functor& functor, const map_inputs& inputs,
                            const any_view& out) {
  named("transform", [&] {
    require(q.device().backend() == backend::cuda, "a functor needs a CUDA queue, but this one is on ",
            q.device().id());
    run_transform(q, {.source = &transform_kernel, .values = {}, .functor = &functor}, inputs, out);
  });
}

void transform(const queue& q, std::string_view expression, const any_view& a, const any_view& out) {
  transform_by(q, expression, {&a}, out);
}

void transform(const queue& q, std::string_view expression, const any_view& a, const any_view& b,
               const any_view& out) {
  transform_by(q, expression, {&a, &b}, out);
}

void transform(const queue& q, std::string_view expression, const any_view& a, const any_view& b,
               const any_view& c, const any_view& out) {
  transform_by(q, expression, {&a, &b, &c}, out);
}

}  // namespace lanesort
