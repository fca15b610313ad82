// lanesort._core: the run-time typed calls, on views. The package around it makes the views and the outputs.

#include "module.hpp"

#include "gil.hpp"

namespace lanesort::python {
namespace {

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

}  // namespace
}  // namespace lanesort::python

NB_MODULE(_core, module) {
  lanesort::python::wait_for_calls_at_exit();
  nanobind::register_exception_translator(lanesort::python::translate);
  lanesort::python::define_places(module);
  lanesort::python::define_calls(module);
  nanobind::dict xla_handlers;
#if LANESORT_WITH_JAX
  lanesort::python::define_xla_handlers(xla_handlers);
#endif
  module.attr("xla_handlers") = xla_handlers;
}
