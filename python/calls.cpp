// The operations, their options, and the shapes of their outputs.

#include <lanesort/detail/output_shapes.hpp>

#include "define.hpp"

namespace lanesort::python {
namespace {

axis_argument argument_of(const axes& axis) {
  if (axis.all()) return std::nullopt;
  return integers(axis.list().begin(), axis.list().end());
}

// An output is a new array, so the elements beyond a lane's length are copied into it. The sort itself
// refuses operands of different sizes.
void keep_unsorted(const queue& q, operand source, operand out, const sort_options& how) {
  if (how.lengths && source.size() == out.size()) copy(q, source, out.reshape(source.shape()));
}

void define_sorts(nb::module_& module) {
  using options = const sort_options&;
  nb::class_<sort_options>(module, "SortOptions")
      .def(
          "__init__",
          [](sort_options* self, const axis_argument& axis, bool descending, std::string_view nans,
             std::optional<std::pair<int, int>> bits, std::string_view algorithm, const held_view* lengths) {
            new (self) sort_options{
                axes_of(axis), descending, nans_of(nans),
                bits ? bit_range(bits->first, bits->second) : bit_range(),
                chosen<sort_algorithm>("algorithm", algorithm, {"automatic", "bitonic", "radix"})};
            if (lengths != nullptr) self->lengths = static_cast<operand>(*lengths);
          },
          nb::arg().none(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg().none(),
          nb::keep_alive<1, 7>());
  define<operand, operand, options>(module, "sort",
                                    [](const queue& q, operand keys, operand out, options how) {
                                      keep_unsorted(q, keys, out, how);
                                      sort(q, keys, out, how);
                                    });
  define<operand, operand, options>(module, "argsort", argsort);
  define<operand, operand, operand, options>(module, "sort_with_indices", sort_with_indices);
  define<operand, operand, operand, operand, options>(
      module, "sort_by_key",
      [](const queue& q, operand keys, operand values, operand keys_out, operand values_out, options how) {
        keep_unsorted(q, keys, keys_out, how);
        keep_unsorted(q, values, values_out, how);
        sort_by_key(q, keys, values, keys_out, values_out, how);
      });

  // With lengths, these also take each element's own index, which broadcasts to the keys.
  define<operand, operand, options, operand>(
      module, "argsort", [](const queue& q, operand keys, operand indices, options how, operand own) {
        keep_unsorted(q, own.broadcast_to(keys.shape()), indices, how);
        argsort(q, keys, indices, how);
      });
  define<operand, operand, operand, options, operand>(
      module, "sort_with_indices",
      [](const queue& q, operand keys, operand out, operand indices, options how, operand own) {
        keep_unsorted(q, keys, out, how);
        keep_unsorted(q, own.broadcast_to(keys.shape()), indices, how);
        sort_with_indices(q, keys, out, indices, how);
      });

  // The outputs are new arrays, so the elements outside every segment are copied into them.
  define<operand, operand, operand, options>(
      module, "segmented_sort", [](const queue& q, operand keys, operand offsets, operand out, options how) {
        copy(q, keys, out);
        segmented_sort(q, keys, offsets, out, how);
      });
  define<operand, operand, operand, operand, operand, options>(
      module, "segmented_sort_by_key",
      [](const queue& q, operand keys, operand values, operand offsets, operand keys_out, operand values_out,
         options how) {
        copy(q, keys, keys_out);
        copy(q, values, values_out);
        segmented_sort_by_key(q, keys, values, offsets, keys_out, values_out, how);
      });
}

void define_top_k(nb::module_& module) {
  using options = const top_k_options&;
  nb::class_<top_k_options>(module, "TopKOptions")
      .def(
          "__init__",
          [](top_k_options* self, const axis_argument& axis, bool largest, bool sorted, std::string_view nans,
             const held_view* lengths, const held_view* valid) {
            new (self) top_k_options{axes_of(axis), largest, sorted, nans_of(nans)};
            if (lengths != nullptr) self->lengths = static_cast<operand>(*lengths);
            if (valid != nullptr) self->valid = static_cast<operand>(*valid);
          },
          nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
          nb::keep_alive<1, 6>(), nb::keep_alive<1, 7>())
      .def_prop_ro("axis", [](options self) { return argument_of(self.axis); })
      .def_rw("sorted", &top_k_options::sorted);
  define<operand, operand, operand, options>(module, "top_k", top_k);
  define<operand, operand, options>(module, "arg_top_k", arg_top_k);
  define<operand, operand, operand, operand, options>(module, "top_k_by_key", top_k_by_key);
}

void define_arithmetic(nb::module_& module) {
  nb::class_<binary_options>(module, "BinaryOptions")
      .def(nb::init<bool>())
      .def_ro("tile", &binary_options::tile);
  define<operand, operand, operand, const binary_options&>(module, "add", add);
  define<operand, operand, operand, const binary_options&>(module, "subtract", subtract);
  define<operand, operand, operand, const binary_options&>(module, "multiply", multiply);
  define<operand, operand, operand, const binary_options&>(module, "divide", divide);
  define<operand, operand>(module, "sigmoid", sigmoid);

  nb::class_<sum_options>(module, "SumOptions")
      .def(
          "__init__",
          [](sum_options* self, const axis_argument& axis) { new (self) sum_options{axes_of(axis)}; },
          nb::arg().none())
      .def_prop_ro("axis", [](const sum_options& self) { return argument_of(self.axis); });
  // The output may lack the summed axes.
  define<operand, operand, const sum_options&>(
      module, "sum", [](const queue& q, operand x, operand out, const sum_options& how) {
        sum(q, x, out.reshape(detail::reduced_shape(x.shape(), how.axis, true)), how);
      });

  nb::class_<group_norm_options>(module, "GroupNormOptions")
      .def(nb::init<std::int64_t, double, int, bool>())
      .def_ro("groups", &group_norm_options::groups)
      .def_ro("epsilon", &group_norm_options::epsilon)
      .def_ro("channel_axis", &group_norm_options::channel_axis)
      .def_ro("silu", &group_norm_options::silu);
  define<operand, operand, const group_norm_options&>(module, "group_norm", group_norm);
  define<operand, operand, operand, operand, const group_norm_options&>(module, "group_norm", group_norm);
}

void define_shapes(nb::module_& module) {
  define_shape(
      module, "sorted_shape",
      +[](const integers& keys, const sort_options& how) { return detail::sorted_shape(keys, how.axis); });
  define_shape(
      module, "top_k_shape", +[](const integers& keys, std::int64_t k, const axis_argument& axis) {
        return detail::top_k_shape(keys, k, axes_of(axis), false);
      });
  define_shape(
      module, "reduced_shape", +[](const integers& x, const axis_argument& axis, bool keep_axes) {
        return detail::reduced_shape(x, axes_of(axis), keep_axes);
      });
  define_shape(
      module, "broadcast_shape",
      +[](const integers& a, const integers& b) { return detail::broadcast_shape(a, b); });
}

}  // namespace

void define_calls(nb::module_& module) {
  define_sorts(module);
  define_top_k(module);
  define_arithmetic(module);
  define_shapes(module);
}

}  // namespace lanesort::python
