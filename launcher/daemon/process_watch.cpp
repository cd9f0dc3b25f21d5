#include "launcher/daemon/process_watch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "launcher/daemon/other_mpi.hpp"
#include "launcher/elf/mpi_names.hpp"

namespace plait {
namespace {

// Those that its first thread has started.
std::vector<pid_t> children_of(pid_t process) {
  std::ifstream list(fmt::format("/proc/{0}/task/{0}/children", process));
  return {std::istream_iterator<pid_t>(list), {}};
}

// Its program, and its libraries with an MPI's name. None if it has ended.
std::set<std::string> files_that_may_hold_mpi(pid_t process) {
  std::error_code ignored;
  const std::string program = std::filesystem::read_symlink(fmt::format("/proc/{}/exe", process), ignored);
  std::set<std::string> files;
  std::ifstream mappings(fmt::format("/proc/{}/maps", process));
  for (std::string line; std::getline(mappings, line);) {
    line.erase(0, line.find('/'));
    if (line == program || may_be_mpi_library(file_name_of(line))) files.insert(line);
  }
  return files;
}

}  // namespace

ProcessWatch::ProcessWatch(EventLoop& loop, ListOutsiders outsiders, SendMessage send)
    : loop_(loop), outsiders_(std::move(outsiders)), send_(std::move(send)) {
  look_after(std::chrono::seconds(1));
}

void ProcessWatch::look_after(Duration delay) {
  looking_ = loop_.after(delay, [this, delay] {
    for (const Outsider& rank : outsiders_()) {
      if (auto warning = warning_of_family(rank)) return send_(*std::move(warning));
    }
    look_after(std::min<Duration>(2 * delay, std::chrono::minutes(1)));
  });
}

std::optional<message::Warning> ProcessWatch::warning_of_family(const Outsider& rank) {
  for (std::vector family = {rank.process}; !family.empty();) {
    const pid_t process = family.back();
    family.pop_back();
    if (auto warning = warning_of_process(process, rank.name)) return warning;
    std::ranges::copy(children_of(process), std::back_inserter(family));
  }
  return std::nullopt;
}

std::optional<message::Warning> ProcessWatch::warning_of_process(pid_t process, std::string_view rank) {
  const auto [files, are_new] = files_seen_.insert(files_that_may_hold_mpi(process));
  if (!are_new) return std::nullopt;
  std::optional<message::Warning> warning;
  for (const std::string& path : *files) {
    // A process in a container has a root of its own.
    const MpiInside inside = mpi_inside(fmt::format("/proc/{}/root{}", process, path));
    if (inside == MpiInside::plait) return std::nullopt;
    if (inside == MpiInside::another && !warning) warning = warning_of_unaudited_file(path, rank);
  }
  return warning;
}

}  // namespace plait
