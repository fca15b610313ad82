// Runs a graph that ggml's scheduler splits between the lanesort backend and the CPU, and compares the
// results with the CPU's alone. It covers what test-backend-ops does not: memory that ggml reuses or clears,
// and groups of unequal size.

#include <ggml-alloc.h>
#include <ggml-backend.h>
#include <ggml-cpp.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <random>
#include <vector>

namespace {

constexpr int width = 16, tokens = 6, channels = 7, experts = 24;

struct routing {
  std::vector<float> gates;
  std::vector<std::int32_t> order;
  bool ran_on_first_backend;
};

ggml_context_ptr make_context() {
  return ggml_context_ptr(ggml_init({64 * ggml_tensor_overhead() + ggml_graph_overhead(), nullptr, true}));
}

void randomize(ggml_tensor* tensor, std::mt19937& random) {
  std::vector<float> numbers(static_cast<std::size_t>(ggml_nelements(tensor)));
  std::ranges::generate(numbers, [&] { return std::uniform_real_distribution<float>(-1, 1)(random); });
  ggml_backend_tensor_set(tensor, numbers.data(), 0, ggml_nbytes(tensor));
}

template <class T>
std::vector<T> read(const ggml_tensor* tensor) {
  std::vector<T> elements(static_cast<std::size_t>(ggml_nelements(tensor)));
  ggml_backend_tensor_get(tensor, elements.data(), 0, ggml_nbytes(tensor));
  return elements;
}

routing route(std::vector<ggml_backend_t> backends) {
  const ggml_context_ptr inputs = make_context();
  ggml_tensor* x = ggml_new_tensor_3d(inputs.get(), GGML_TYPE_F32, width, tokens, channels);
  ggml_tensor* router = ggml_new_tensor_2d(inputs.get(), GGML_TYPE_F32, width, experts);
  ggml_tensor* bias = ggml_new_tensor_1d(inputs.get(), GGML_TYPE_F32, experts / 2);
  const ggml_backend_buffer_ptr memory(ggml_backend_alloc_ctx_tensors(inputs.get(), backends.front()));
  GGML_ASSERT(memory);
  ggml_backend_buffer_clear(memory.get(), 0x3F);  // Each float is now about 0.75.
  ggml_backend_tensor_memset(bias, 0, 2 * sizeof(float), 5 * sizeof(float));
  std::mt19937 random(1);
  randomize(x, random);
  randomize(router, random);

  // The groups have 3, 3 and 1 channels. Only the CPU has the matrix product.
  const ggml_context_ptr nodes = make_context();
  ggml_context* c = nodes.get();
  ggml_tensor* normal = ggml_group_norm(c, x, 3, 1e-5F);
  ggml_tensor* scores = ggml_sigmoid(c, ggml_add(c, ggml_mul_mat(c, router, normal), bias));
  ggml_tensor* gates = ggml_cumsum(c, ggml_div(c, scores, ggml_sum_rows(c, scores)));
  ggml_tensor* order = ggml_argsort(c, scores, GGML_SORT_ORDER_DESC);
  ggml_cgraph* graph = ggml_new_graph(c);
  for (ggml_tensor* result : {gates, order}) {
    ggml_set_output(result);
    ggml_build_forward_expand(graph, result);
  }

  const ggml_backend_sched_ptr scheduler(ggml_backend_sched_new(
      backends.data(), nullptr, static_cast<int>(backends.size()), GGML_DEFAULT_GRAPH_SIZE, false, true));
  GGML_ASSERT(ggml_backend_sched_graph_compute(scheduler.get(), graph) == GGML_STATUS_SUCCESS);
  const auto on_first = [&](ggml_tensor* node) {
    return ggml_backend_sched_get_tensor_backend(scheduler.get(), node) == backends.front();
  };
  return {read<float>(gates), read<std::int32_t>(order),
          std::ranges::all_of(std::array{normal, scores, gates, order}, on_first)};
}

}  // namespace

int main() {
  ggml_backend_load_all();  // also loads the plug-in that GGML_BACKEND_PATH names
  const ggml_backend_ptr lanesort(ggml_backend_init_by_name("lanesort", nullptr));
  const ggml_backend_ptr cpu(ggml_backend_init_by_type(GGML_BACKEND_DEVICE_TYPE_CPU, nullptr));
  if (!lanesort) {
    std::puts("The lanesort backend was not loaded.");
    return 1;
  }

  const routing mixed = route({lanesort.get(), cpu.get()}), alone = route({cpu.get()});
  const auto close = [](float a, float b) { return std::abs(a - b) < 1e-5F; };
  const bool right = mixed.order == alone.order && std::ranges::equal(mixed.gates, alone.gates, close);
  std::printf("The mixed graph is %s, and %s on lanesort.\n", right ? "right" : "WRONG",
              mixed.ran_on_first_backend ? "ran" : "did NOT run");
  return right && mixed.ran_on_first_backend ? 0 : 1;
}
