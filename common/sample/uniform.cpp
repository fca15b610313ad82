// Checks and plans `uniform`.

#include <lanesort/sample.hpp>

#include "common/arithmetic.hpp"
#include "common/failure.hpp"
#include "common/layout/layout.hpp"
#include "common/runtime/execute.hpp"
#include "common/sample/kernels.hpp"

namespace lanesort {
namespace detail {
namespace {

any_view checked_integers(const char* name, const any_view& integers, const dims& shape) {
  const dtype type = integers.dtype();
  require((is_signed_integer(type) || is_unsigned_integer(type)) && size_of(type) >= 4, name, " has type ",
          type, ", but must be a 32- or 64-bit integer type");
  return broadcast(name, integers, shape);
}

// Without `steps`, all elements have the one `step`.
void plan_uniform(plan& launches, const any_view& seeds, const std::optional<any_view>& steps, u64 step,
                  const any_view& out) {
  const philox_arguments arguments{
      .shape = collapse(out.shape(), {&out.strides(), &seeds.strides(), steps ? &steps->strides() : nullptr}),
      .count = static_cast<u64>(out.size()),
      .step = step,
      .seed_bytes = static_cast<u16>(size_of(seeds.dtype())),
      .seeds_are_signed = is_signed_integer(seeds.dtype()),
      .step_bytes = static_cast<u16>(steps ? size_of(steps->dtype()) : 0),
      .steps_are_signed = steps && is_signed_integer(steps->dtype())};
  const u32 threads = std::min(256U, launches.device.max_threads);
  const u64 blocks =
      std::min(divide_up<u64>(arguments.count, threads), u64{32} * launches.device.compute_units);
  launches.add(philox_kernel, {}, {blocks, threads}, arguments,
               {region_of(seeds), steps ? region_of(*steps) : region{}, region_of(out)});
}

void run_uniform(const queue& q, const any_view& seeds, const any_view* steps, u64 step,
                 const any_view& out) {
  named("uniform", [&] {
    require(out.dtype() == dtype::float32, "out has type ", out.dtype(), ", but must be float32");
    const any_view all_seeds = checked_integers("seeds", seeds, out.shape());
    std::optional<any_view> all_steps;
    if (steps != nullptr) all_steps = checked_integers("steps", *steps, out.shape());
    const checked_call checked(q, {{"seeds", &seeds}, {"steps", steps}}, {{"out", &out}});
    if (out.empty()) return;
    execute(checked, [&](plan& launches) { plan_uniform(launches, all_seeds, all_steps, step, out); });
  });
}

}  // namespace
}  // namespace detail

void uniform(const queue& q, const any_view& seeds, const any_view& steps, const any_view& out) {
  detail::run_uniform(q, seeds, &steps, 0, out);
}

void uniform(const queue& q, const any_view& seeds, std::uint64_t step, const any_view& out) {
  detail::run_uniform(q, seeds, nullptr, step, out);
}

}  // namespace lanesort
