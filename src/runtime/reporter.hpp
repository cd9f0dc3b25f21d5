#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/environment.hpp"
#include "base/report_channel.hpp"
#include "runtime/bootstrap.hpp"

namespace plait {

// What a rank tells its user. Every line names the rank and its host. Any thread may call these.
class Reporter {
 public:
  Reporter(Bootstrap& bootstrap, const Environment& environment);

  const std::string& host_name() const { return host_name_; }

  // `kind` is "warning", "error" or empty.
  void say(std::string_view kind, std::string_view message) const noexcept;
  // As Job::warn_for_all.
  void warn_for_all(std::string_view topic, std::string_view message);
  // Prints the message, if any, and ends the whole job.
  [[noreturn]] void abort(int exit_code, std::string_view message) const noexcept;

 private:
  std::string line_of(std::string_view kind, std::string_view message) const;

  Bootstrap& bootstrap_;
  const Environment& environment_;
  std::string title_;  // such as "rank 3 of job 1"
  const std::string host_name_ = plait::host_name();
  std::optional<ReportChannel> mpirun_;
};

}  // namespace plait
