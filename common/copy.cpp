#include "common/copy.hpp"

#include <lanesort/array.hpp>

#include "common/arithmetic.hpp"
#include "common/execute.hpp"
#include "common/failure.hpp"
#include "common/layout.hpp"
#include "common/operands.hpp"

namespace lanesort {

using namespace detail;

void detail::plan_copy(plan& out, const any_view& source, const any_view& destination) {
  const copy_arguments arguments{collapse(destination.shape(), {&destination.strides(), &source.strides()}),
                                 static_cast<u64>(destination.size()),
                                 static_cast<u32>(size_of(source.dtype())), 0};
  const u32 threads = std::min(256U, out.device.max_threads);
  out.add(copy_kernel, {}, {divide_up(arguments.count, threads), threads}, arguments,
          {region_of(destination), region_of(source)});
}

void copy(const queue& q, const any_view& source, const any_view& destination) {
  named("copy", [&] {
    check_same_type({"source", &source}, {"destination", &destination});
    const any_view from = broadcast("source", source, destination.shape());
    check_operands(q, {{"source", &from}}, {{"destination", &destination, {&from}}});
    if (!destination.empty()) execute(q, [&](plan& out) { plan_copy(out, from, destination); });
  });
}

}  // namespace lanesort
