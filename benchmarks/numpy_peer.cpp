#include "benchmarks/numpy_peer.hpp"

#include <nlohmann/json.hpp>

namespace lanesort::bench {

// Endless patience becomes null.
std::optional<double> time_in_numpy(const python_child& numpy, const queue& q, const numpy_request& request) {
  nlohmann::json asked{{"runs", request.runs}, {"patience", request.patience}, {"code", request.code}};
  std::string contents;
  for (const any_view& input : request.inputs) {
    const dims& shape = input.shape();
    asked["inputs"].push_back(
        {{"shape", std::vector(shape.begin(), shape.end())}, {"type", name_of(input.dtype())}});
    const std::size_t start = contents.size();
    contents.resize(start + static_cast<std::size_t>(input.size() * size_of(input.dtype())));
    download(q, input, static_cast<void*>(&contents[start]));
  }
  asked["bytes"] = contents.size();
  return numpy.ask(asked.dump() + '\n' + contents);
}

}  // namespace lanesort::bench
