#pragma once

// ggml's buffers as lanesort's arrays, and its tensors as views of them.

#include <ggml-backend-impl.h>
#include <lanesort/lanesort.hpp>

#include <optional>

namespace ggml_lanesort {

namespace ls = lanesort;

// All buffers and graphs share this queue, which keeps transfers and operations in order.
const ls::queue& the_queue();

extern const ggml_backend_buffer_type_i buffer_type_interface;

// The type of the tensor's view, if it can have one: it must hold floats or int32, at aligned addresses.
std::optional<ls::dtype> element_type(const ggml_tensor& tensor);

// Of rank 4, with the axes in the opposite order to ggml's, so that a row is the last axis.
ls::any_view view_of(const ggml_tensor& tensor);

// For the callbacks by which ggml cannot be told of an error.
template <class Body>
auto or_abort(const Body& body) {
  try {
    return body();
  } catch (const std::exception& failure) {
    GGML_ABORT("lanesort: %s", failure.what());
  }
}

}  // namespace ggml_lanesort
