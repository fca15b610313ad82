// lanesort._core: the run-time typed calls, on views. The package around it makes the views and the outputs.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>
#include <lanesort/cuda.hpp>
#include <lanesort/detail/foreign_tensor.hpp>
#include <lanesort/lanesort.hpp>

#include <bit>

#include "gil.hpp"

namespace lanesort::python {
namespace {

namespace nb = nanobind;

using any_array = nb::ndarray<nb::ro>;
using host_input = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;
using host_output = nb::ndarray<nb::c_contig, nb::device::cpu>;
using axis_argument = std::optional<std::variant<int, std::vector<std::int64_t>>>;

// A view that keeps its memory alive, which is either a framework's or the library's.
struct held_view : any_view {
  any_array borrowed;
  std::shared_ptr<void> owned;
};

// A queue, and where its calls get their scratch.
struct place {
  queue q;
  nb::object allocate;  // returns a view of so many bytes; null for the library's pool
};

detail::foreign_type type_of(nb::dlpack::dtype type) { return {type.code, type.bits, type.lanes}; }

// CuPy divides a negative stride in bytes by the element's size as an unsigned number. This undoes that, and
// leaves a true stride as it is.
std::int64_t signed_stride(std::int64_t stride, std::size_t element_bytes) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(stride) * element_bytes) /
         static_cast<std::int64_t>(element_bytes);
}

held_view borrow(const any_array& x) {
  const detail::foreign_type type = type_of(x.dtype());
  const auto element_bytes = static_cast<std::size_t>(size_of(detail::dtype_of_foreign(type)));
  dims strides;
  for (std::size_t axis = 0; axis < x.ndim(); ++axis) {
    strides.push_back(signed_stride(x.stride(axis), element_bytes));
  }
  return {detail::borrow_foreign({const_cast<void*>(x.data()), 0, x.device_type(), type, strides.size(),
                                  x.shape_ptr(), strides.begin()}),
          x};
}

held_view allocate_like(const place& at, const host_input& x) {
  const std::vector<std::int64_t> shape(x.shape_ptr(), x.shape_ptr() + x.ndim());
  detail::allocation made = detail::allocate(at.q, detail::dtype_of_foreign(type_of(x.dtype())), shape);
  return {made.elements, {}, std::move(made.home)};
}

held_view to_device(const place& at, const host_input& x) {
  held_view result = allocate_like(at, x);
  const without_gil unlocked;
  upload(at.q, x.data(), result);
  return result;
}

void to_host(const place& at, const held_view& source, const host_output& destination) {
  if (destination.nbytes() != static_cast<std::size_t>(source.size() * size_of(source.dtype()))) {
    throw error(errc::invalid_argument, "download: the destination is not of the source's size");
  }
  const without_gil unlocked;
  download(at.q, source, destination.data());
}

place borrow_stream([[maybe_unused]] std::uintptr_t stream, [[maybe_unused]] int device,
                    [[maybe_unused]] const nb::callable& allocate) {
#if LANESORT_WITH_CUDA
  return {from_cuda(std::bit_cast<CUstream_st*>(stream), device), allocate};
#else
  throw error(errc::unsupported, "lanesort was built without CUDA");
#endif
}

template <class Call>
void run(const place& at, const Call& call) {
  const std::size_t bytes = at.allocate.is_valid() ? prepare(at.q, std::cref(call)) : 0;
  if (bytes == 0) return call(at.q);
  const nb::object scratch = at.allocate(bytes);
  const any_view& given = nb::cast<const held_view&>(scratch);
  // No Python runs from here on, so the GIL keeps other threads from using the queue with this scratch.
  at.q.set_scratch(
      view<std::byte>(any_view(given.memory(), dtype::bytes1, given.shape(), {1}, given.offset(), false)));
  const auto forget = [](const queue* used) { used->set_scratch({}); };
  const std::unique_ptr<const queue, decltype(forget)> forgotten(&at.q, forget);
  call(at.q);
}

using operand = const any_view&;

template <class T>
using from_python = std::conditional_t<std::is_same_v<T, operand>, const held_view&, T>;

// The arguments pick one of an operation's overloads.
template <class... Arguments>
void define(nb::module_& module, const char* name,
            std::type_identity_t<void (*)(const queue&, Arguments...)> call) {
  module.def(name, [call](const place& at, from_python<Arguments>... arguments) {
    run(at, [&](const queue& q) { call(q, arguments...); });
  });
}

axes axes_of(const axis_argument& axis) {
  return axis ? std::visit([](const auto& given) { return axes(given); }, *axis) : axes(all_axes);
}

axis_argument argument_of(const axes& axis) {
  if (axis.all()) return std::nullopt;
  return std::vector<std::int64_t>(axis.list().begin(), axis.list().end());
}

// `names` are in the order of the enumerators.
template <class Enum>
Enum chosen(const char* option, std::string_view name, std::initializer_list<std::string_view> names) {
  const auto* found = std::find(names.begin(), names.end(), name);
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  std::string message = std::string(option) + " is \"" + std::string(name) + "\", not one of:";
  for (const std::string_view known : names) message.append(" ").append(known);
  throw error(errc::invalid_argument, message);
}

nan_order nans_of(std::string_view name) {
  return chosen<nan_order>("nans", name, {"largest", "last", "total"});
}

void define_sorts(nb::module_& module) {
  using options = const sort_options&;
  nb::class_<sort_options>(module, "SortOptions")
      .def(
          "__init__",
          [](sort_options* self, const axis_argument& axis, bool descending, std::string_view nans,
             std::optional<std::pair<int, int>> bits, std::string_view algorithm) {
            new (self) sort_options{
                axes_of(axis), descending, nans_of(nans),
                bits ? bit_range(bits->first, bits->second) : bit_range(),
                chosen<sort_algorithm>("algorithm", algorithm, {"automatic", "bitonic", "radix"})};
          },
          nb::arg().none(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  define<operand, operand, options>(module, "sort", sort);
  define<operand, operand, options>(module, "argsort", argsort);
  define<operand, operand, operand, options>(module, "sort_with_indices", sort_with_indices);
  define<operand, operand, operand, operand, options>(module, "sort_by_key", sort_by_key);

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
          [](top_k_options* self, int axis, bool largest, bool sorted, std::string_view nans,
             const held_view* lengths) {
            new (self) top_k_options{axis, largest, sorted, nans_of(nans)};
            if (lengths != nullptr) self->lengths = static_cast<operand>(*lengths);
          },
          nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::keep_alive<1, 6>())
      .def_prop_ro("axis", [](options self) { return self.axis.list()[0]; })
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
  define<operand, operand, const sum_options&>(module, "sum", sum);

  nb::class_<group_norm_options>(module, "GroupNormOptions")
      .def(nb::init<std::int64_t, double, int, bool>())
      .def_ro("groups", &group_norm_options::groups)
      .def_ro("epsilon", &group_norm_options::epsilon)
      .def_ro("channel_axis", &group_norm_options::channel_axis)
      .def_ro("silu", &group_norm_options::silu);
  define<operand, operand, const group_norm_options&>(module, "group_norm", group_norm);
  define<operand, operand, operand, operand, const group_norm_options&>(module, "group_norm", group_norm);
}

PyObject* exception_for(errc code) {
  if (code == errc::invalid_argument) return PyExc_ValueError;
  if (code == errc::unsupported) return PyExc_NotImplementedError;
  return code == errc::out_of_memory ? PyExc_MemoryError : PyExc_RuntimeError;
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const error& failure) {
    PyErr_SetString(exception_for(failure.code()), failure.what());
  }
}

void define_places(nb::module_& module) {
  const nb::class_<held_view> views(module, "View");
  module.def("borrow", borrow);
  nb::class_<place>(module, "Place")
      .def("allocate_like", allocate_like)
      .def("upload", to_device)
      .def("download", to_host);
  module.def("open_device", [](const std::string& id) {
    const queue opened(find_device(id));
    finish_at_exit(opened);
    return place{opened};
  });
  module.def("borrow_stream", borrow_stream);
  module.def("default_device", [] { return default_device().id(); });
  module.def("devices", [] {
    nb::dict names;
    for (const device& found : devices()) names[found.id().c_str()] = found.name();
    return names;
  });
}

}  // namespace
}  // namespace lanesort::python

NB_MODULE(_core, module) {
  lanesort::python::wait_for_calls_at_exit();
  nanobind::register_exception_translator(lanesort::python::translate);
  lanesort::python::define_places(module);
  lanesort::python::define_sorts(module);
  lanesort::python::define_top_k(module);
  lanesort::python::define_arithmetic(module);
}
