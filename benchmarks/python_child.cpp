#include "benchmarks/python_child.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <iostream>
#include <system_error>

namespace lanesort::bench {

void python_child::start(const std::string& python, const std::string& script, const std::string& argument) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot connect to " + script);
  }
  socket_ = ends[0];
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  std::array<std::string, 3> words{python, BENCH_DIRECTORY "/" + script, argument};
  const std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data(), nullptr};
  if (const int status = posix_spawnp(&child_, arguments[0], &actions, nullptr, arguments.data(), environ)) {
    child_ = 0;
    std::cerr << script << " is left out: cannot start " << python << ": " << std::strerror(status) << '\n';
  }
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
}

// The child keeps nothing, and may still be importing.
python_child::~python_child() {
  if (child_ != 0) {
    kill(child_, SIGKILL);
    waitpid(child_, nullptr, 0);
  }
  if (socket_ != -1) close(socket_);
}

std::optional<double> python_child::ask(std::string_view request) const {
  if (child_ == 0 || send(socket_, request.data(), request.size(), MSG_NOSIGNAL) < 0) return {};
  std::string answer;
  for (char next = 0; recv(socket_, &next, 1, 0) == 1 && next != '\n';) answer += next;
  if (answer.empty()) return {};
  return std::stod(answer);
}

}  // namespace lanesort::bench
