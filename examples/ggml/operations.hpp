#pragma once

// ggml's operations as lanesort's calls.

#include <ggml.h>

namespace ggml_lanesort {

bool is_supported(const ggml_tensor& node);

// Enqueues the node, or throws.
void compute(const ggml_tensor& node);

}  // namespace ggml_lanesort
