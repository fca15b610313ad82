// How Python makes a call.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>

#include "gil.hpp"
#include "module.hpp"
#include "request.hpp"
#include "shared_queue.hpp"

namespace lanesort::python {
namespace {

std::vector<const any_view*> views_of(const nb::list& operands) {
  std::vector<const any_view*> views;
  views.reserve(operands.size());
  for (const nb::handle each : operands) views.push_back(&nb::cast<const held_view&>(each));
  return views;
}

// With no scratch, the call takes the library's pool. With an empty view, a call that needs scratch launches
// nothing and returns the bytes it needs, so that Python can allocate them and call again. The result is 0
// once the call is made.
std::size_t run(const shared_queue& place, std::optional<const held_view*> scratch, const request& asked,
                const nb::list& operands) {
  const std::vector<const any_view*> views = views_of(operands);
  const auto call = [&](const queue& q) { asked(q, views); };

  const without_gil unlocked;
  if (!scratch) {
    place.run_with_pool(call);
    return 0;
  }
  const held_view& given = **scratch;
  if (given.empty()) return place.run_or_measure(call);
  const any_view bytes(given.memory(), dtype::bytes1, given.shape(), {1}, given.offset(), false);
  place.run_with_scratch(view<std::byte>(bytes), call);
  return 0;
}

// As `run` with an empty view, for a call that is unlikely to need scratch. It may write to its outputs even
// if it does need some.
std::size_t try_run(const shared_queue& place, const request& asked, const nb::list& operands) {
  const std::vector<const any_view*> views = views_of(operands);
  const without_gil unlocked;
  return place.try_or_measure([&](const queue& q) { asked(q, views); });
}

}  // namespace

void define_calls(nb::module_& module) {
  nb::class_<request>(module, "Request").def(nb::init<std::string_view>());
  module.def("run", run);
  module.def("try_run", try_run);
}

}  // namespace lanesort::python
