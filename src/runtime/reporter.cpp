#include "runtime/reporter.hpp"

#include <cstdio>

#include "base/error.hpp"
#include "base/file_descriptor.hpp"
#include "base/service_wire.hpp"
#include "base/site_defaults.hpp"
#include "runtime/bootstrap/launchers.hpp"
#include "runtime/final_flush.hpp"

namespace plait {

Reporter::Reporter(Bootstrap& bootstrap, const Environment& environment)
    : bootstrap_(bootstrap),
      environment_(environment),
      title_(fmt::format("rank {}", bootstrap.rank())),
      mpirun_(ReportChannel::inherited(environment)) {
  const auto job = environment.find(service_variable::job);
  if (bootstrap.is_own_mpirun() && job != environment.end() && job->second != "0")
    title_ += " of job " + job->second;
}

std::string Reporter::line_of(std::string_view kind, std::string_view message) const {
  return fmt::format("plait: {}{}{} on {}: {}{}\n", kind, kind.empty() ? "" : ": ", title_, host_name_,
                     message, kind.empty() ? "" : site_defaults_named_in(message, environment_));
}

void Reporter::say(std::string_view kind, std::string_view message) const noexcept {
  try {
    write_all(STDERR_FILENO, line_of(kind, message));
  } catch (const std::exception&) {
    // There is no memory, and this needs none.
    dprintf(STDERR_FILENO, "plait: %s on %s: %.*s\n", title_.c_str(), host_name_.c_str(), int(message.size()),
            message.data());
  }
}

void Reporter::warn_for_all(std::string_view topic, std::string_view message) {
  const std::string payload = fmt::format("{}\n{}", topic, line_of("warning", message));
  if (!mpirun_ || !mpirun_->send(ReportPacket::Kind::warning, payload)) say("warning", message);
}

void Reporter::abort(int exit_code, std::string_view message) const noexcept {
  flush_standard_output();  // with no time limit, since its reader may be slow
  flush_files_before_abort();
  if (!message.empty()) say("error", message);
  try {
    bootstrap_.abort(exit_code);
  } catch (const std::exception&) {
    flush_standard_output();
  }
  std::_Exit(exit_code != 0 ? exit_code : EXIT_FAILURE);  // which the launcher sees as well
}

}  // namespace plait
