#include "benchmarks/torch_peer.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include <csignal>
#include <cstring>
#include <iostream>
#include <system_error>

namespace lanesort::bench {
namespace {

using nlohmann::json;

std::vector<i64> list_of(const dims& values) { return {values.begin(), values.end()}; }

json json_of(const torch_input& input) {
  json made{{"shape", list_of(input.shape)}, {"type", name_of(input.type)}, {"steps", json::array()}};
  for (const fill_step& step : input.steps) {
    made["steps"].push_back(
        {{"kernel", step.kernel}, {"count", step.count}, {"numbers", step.numbers}, {"table", step.table}});
  }
  if (input.place) {
    made["layout"] = {{"strides", list_of(input.place->strides)},
                      {"offset", input.place->offset},
                      {"memory_size", memory_size(input.shape, *input.place)}};
  }
  return made;
}

// Endless patience becomes null.
std::string line_of(const torch_request& request) {
  json asked{{"device", request.device}, {"runs", request.runs},   {"patience", request.patience},
             {"inputs", json::array()},  {"setup", request.setup}, {"code", request.code}};
  for (const torch_input& input : request.inputs) asked["inputs"].push_back(json_of(input));
  return asked.dump() + '\n';
}

}  // namespace

void torch_peer::start(const std::string& python, const std::string& kernel_library) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot connect to PyTorch");
  }
  socket_ = ends[0];
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  std::array<std::string, 3> words{python, BENCH_DIRECTORY "/torch_peer.py", kernel_library};
  const std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data(), nullptr};
  if (const int status = posix_spawnp(&child_, arguments[0], &actions, nullptr, arguments.data(), environ)) {
    child_ = 0;
    std::cerr << "PyTorch is left out: cannot start " << python << ": " << std::strerror(status) << '\n';
  }
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
}

// The child keeps nothing, and may still be importing.
torch_peer::~torch_peer() {
  if (child_ != 0) {
    kill(child_, SIGKILL);
    waitpid(child_, nullptr, 0);
  }
  if (socket_ != -1) close(socket_);
}

std::optional<double> torch_peer::time(const torch_request& request) const {
  const std::string line = line_of(request);
  if (child_ == 0 || send(socket_, line.data(), line.size(), MSG_NOSIGNAL) < 0) return {};
  std::string answer;
  for (char next = 0; recv(socket_, &next, 1, 0) == 1 && next != '\n';) answer += next;
  if (answer.empty()) return {};
  return std::stod(answer);
}

}  // namespace lanesort::bench
