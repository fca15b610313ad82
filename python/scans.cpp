// gather, cumsum, searchsorted and the merges.

#include <lanesort/detail/output_shapes.hpp>

#include "define.hpp"

namespace lanesort::python {

void define_scans(nb::module_& module) {
  nb::class_<gather_options>(module, "GatherOptions")
      .def(nb::init<std::int64_t, bool>())
      .def_ro("axis", &gather_options::axis);
  define<operand, operand, operand, const gather_options&>(module, "gather", gather);

  nb::class_<cumsum_options>(module, "CumsumOptions")
      .def(nb::init<std::int64_t, bool>())
      .def_ro("axis", &cumsum_options::axis)
      .def_ro("exclusive", &cumsum_options::exclusive);
  define<operand, operand, const cumsum_options&>(module, "cumsum", cumsum);

  nb::class_<searchsorted_options>(module, "SearchsortedOptions")
      .def(
          "__init__",
          [](searchsorted_options* self, std::string_view side, bool descending, std::string_view nans,
             const held_view* lengths) {
            new (self) searchsorted_options{chosen<bool>("side", side, {"left", "right"}), descending,
                                            nans_of(nans)};
            if (lengths != nullptr) self->lengths = static_cast<operand>(*lengths);
          },
          nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::keep_alive<1, 5>());
  define<operand, operand, operand, const searchsorted_options&>(module, "searchsorted", searchsorted);

  nb::class_<merge_options>(module, "MergeOptions")
      .def("__init__", [](merge_options* self, std::int64_t axis, bool descending, std::string_view nans) {
        new (self) merge_options{axis, descending, nans_of(nans)};
      });
  define<operand, operand, operand, const merge_options&>(module, "merge", merge);
  define<operand, operand, operand, operand, operand, operand, const merge_options&>(module, "merge_by_key",
                                                                                     merge_by_key);

  define_shape(
      module, "gathered_shape", +[](const integers& source, const integers& indices, std::int64_t axis) {
        return detail::gathered_shape(source, indices, axis);
      });
  define_shape(
      module, "searched_shape", +[](const integers& sorted, const integers& queries) {
        return detail::searched_shape(sorted, queries);
      });
  define_shape(
      module, "merged_shape", +[](const integers& a, const integers& b, std::int64_t axis) {
        return detail::merged_shape(a, b, axis);
      });
}

}  // namespace lanesort::python
