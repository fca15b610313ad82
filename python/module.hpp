#pragma once

// What the files of lanesort._core share.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <lanesort/lanesort.hpp>

namespace lanesort::python {

namespace nb = nanobind;

using any_array = nb::ndarray<nb::ro>;

// Keeps a framework's memory alive, as every view does for the library's own.
struct held_view : any_view {
  any_array borrowed;
};

void define_places(nb::module_& module);
void define_calls(nb::module_& module);
void define_xla_handlers(nb::dict& by_platform);

}  // namespace lanesort::python
