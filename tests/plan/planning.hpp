#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/mman.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/plan/plan_job.hpp"

namespace plait {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// The message that `action` throws.
template <class Action>
std::string refusal(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(nothing was refused)";
}

// A file that lasts as long as this object.
class TextFile {
 public:
  explicit TextFile(std::string_view text) : file_(memfd_create("text", MFD_CLOEXEC)) {
    write_all(file_.get(), text);
  }
  std::string path() const { return fmt::format("/proc/self/fd/{}", file_.get()); }

 private:
  FileDescriptor file_;
};

// The host `head.lab`, also known as `head-ib`, with two sockets of four cores of two threads.
inline Machine fake_machine() {
  return {.name = "head.lab",
          .directory = "/home/user",
          .has_address_of = [](const std::string& host) { return host == "head-ib"; },
          .has_command = [](const std::string& command) { return command == "srun" || command == "pbsdsh"; },
          .count = [](Level level) { return level == Level::hwthread ? 16
                                            : level == Level::core   ? 8
                                                                     : 2; },
          .count_listed =
              [](Level, const BindingRequest& request) {
                return request.allowed.empty() ? 8 : static_cast<int>(length_of(request.allowed));
              }};
}

inline Invocation plan_job(std::span<const std::string> arguments, const Environment& environment,
                           const Machine& machine) {
  CommandLine line = parse_command_line("mpirun", arguments, environment);
  return plan_job(line, machine);
}

inline Invocation invoke_mpirun(std::string_view command, const Environment& environment = {}) {
  return plan_job(split(command, " "), environment, fake_machine());
}

inline JobPlan plan(std::string_view command, const Environment& environment = {}) {
  return invoke_mpirun(command, environment).job.value();
}

inline std::string plan_refusal(std::string_view command, const Environment& environment = {}) {
  return refusal([&] { plan(command, environment); });
}

// The host of each rank in turn, such as "a a b".
inline std::string layout(std::string_view command, const Environment& environment = {}) {
  const JobPlan job = plan(command, environment);
  std::vector<std::string> names(job.size);
  for (const HostPlan& host : job.hosts) {
    for (const RankPlan& rank : host.ranks) names.at(rank.rank) = host.name;
  }
  return join(names, " ");
}

}  // namespace plait
