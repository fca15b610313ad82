#include "common/elementwise/copy.hpp"

#include <lanesort/array.hpp>

#include "common/elementwise/constant.hpp"
#include "common/failure.hpp"
#include "common/layout/shapes.hpp"
#include "common/runtime/execute.hpp"
#include "common/runtime/operands.hpp"

namespace lanesort {

using namespace detail;

void detail::plan_copy(plan& out, const any_view& source, const any_view& destination) {
  plan_map(out, copying(destination.dtype(), source.dtype()), {&source}, destination);
}

void copy(const queue& q, const any_view& source, const any_view& destination) {
  named("copy", [&] {
    check_same_type({"source", &source}, {"destination", &destination});
    const any_view from = broadcast("source", source, destination.shape());
    const checked_call checked(q, {{"source", &from}}, {{"destination", &destination, {&from}}});
    if (!destination.empty()) execute(checked, [&](plan& out) { plan_copy(out, from, destination); });
  });
}

void copy(const queue& q, const scalar& source, const any_view& destination) {
  named("copy", [&] {
    const constant number = checked_constant("source", source, destination.dtype());
    const checked_call checked(q, {}, {{"destination", &destination}});
    if (destination.empty()) return;
    execute(checked,
            [&](plan& out) { plan_copy(out, plan_constant(out, number, destination.shape()), destination); });
  });
}

}  // namespace lanesort
