// A ggml backend with one device, which is lanesort's default one. ggml loads it as a plug-in.

#include <ggml-impl.h>

#include <string>

#include "buffer.hpp"
#include "operations.hpp"

namespace ggml_lanesort {
namespace {

constexpr auto name = "lanesort";

ggml_status compute_graph(ggml_backend_t /*backend*/, ggml_cgraph* graph) {
  for (int i = 0; i < ggml_graph_n_nodes(graph); ++i) {
    const ggml_tensor* node = ggml_graph_node(graph, i);
    try {
      if ((node->flags & GGML_TENSOR_FLAG_COMPUTE) != 0) compute(*node);
    } catch (const std::exception& failure) {
      GGML_LOG_ERROR("lanesort: %s of \"%s\": %s\n", ggml_op_desc(node), node->name, failure.what());
      return GGML_STATUS_FAILED;
    }
  }
  return GGML_STATUS_SUCCESS;
}

ggml_backend_t make_backend(ggml_backend_dev_t device, const char* /*parameters*/) {
  static ggml_guid guid{0x6c, 0x61, 0x6e, 0x65, 0x73, 0x6f, 0x72, 0x74,
                        0x9d, 0x41, 0xe7, 0x0b, 0x52, 0xc8, 0x36, 0xaf};
  return new ggml_backend{
      .guid = &guid,
      .iface = {.get_name = [](ggml_backend_t) { return name; },
                .free = [](ggml_backend_t backend) { delete backend; },
                .synchronize = [](ggml_backend_t) { or_abort([] { the_queue().finish(); }); },
                .graph_compute = compute_graph},
      .device = device};
}

const char* describe(ggml_backend_dev_t /*device*/) {
  static const std::string text = the_queue().device().id() + ", " + the_queue().device().name();
  return text.c_str();
}

ggml_backend_buffer_type_t buffer_type(ggml_backend_dev_t device) {
  static ggml_backend_buffer_type type{buffer_type_interface, device};
  return &type;
}

// To ggml a GPU is any device with memory of its own, which an OpenCL CPU is too. Sizes of 0 mean "unknown".
const ggml_backend_device_i device_interface{
    .get_name = [](ggml_backend_dev_t) { return name; },
    .get_description = describe,
    .get_memory = [](ggml_backend_dev_t, std::size_t* free, std::size_t* total) { *free = *total = 0; },
    .get_type = [](ggml_backend_dev_t) { return GGML_BACKEND_DEVICE_TYPE_GPU; },
    .get_props =
        [](ggml_backend_dev_t device, ggml_backend_dev_props* properties) {
          *properties = {.name = name, .description = describe(device), .type = GGML_BACKEND_DEVICE_TYPE_GPU};
        },
    .init_backend = make_backend,
    .get_buffer_type = buffer_type,
    .supports_op = [](ggml_backend_dev_t, const ggml_tensor* node) { return is_supported(*node); },
    .supports_buft = [](ggml_backend_dev_t device,
                        ggml_backend_buffer_type_t type) { return type == buffer_type(device); }};

ggml_backend_dev_t only_device(ggml_backend_reg_t registry, std::size_t /*index*/) {
  static ggml_backend_device device{device_interface, registry};
  return &device;
}

}  // namespace
}  // namespace ggml_lanesort

// Null if the device cannot be opened, so that ggml carries on without this backend.
extern "C" ggml_backend_reg_t ggml_backend_init() try {
  using namespace ggml_lanesort;
  the_queue();
  static ggml_backend_reg registry{
      .api_version = GGML_BACKEND_API_VERSION,
      .iface = {.get_name = [](ggml_backend_reg_t) { return name; },
                .get_device_count = [](ggml_backend_reg_t) { return std::size_t{1}; },
                .get_device = only_device}};
  return &registry;
} catch (const std::exception& failure) {
  GGML_LOG_ERROR("lanesort: %s\n", failure.what());
  return nullptr;
}
