#pragma once

#include <memory>

#include "engine/death_watch.hpp"
#include "runtime/launcher_service.hpp"
#include "runtime/reporter.hpp"

namespace plait {

// Brings mpirun's news of deaths to an engine, for as long as it lives. Only a job that tolerates faults has
// one.
class DeathNews final : FailureDetector {
 public:
  DeathNews(EngineCore& engine, LauncherService& launcher, const Reporter& reporter)
      : line_(launcher.watch_deaths()), reporter_(reporter), watch_(engine, *this) {}

 private:
  int descriptor() const override { return line_ ? line_->descriptor() : -1; }
  std::optional<Death> next_death() override;
  void end_this_process(std::string_view why) noexcept override;

  std::unique_ptr<NewsLine<Death>> line_;  // null once mpirun has gone
  const Reporter& reporter_;
  DeathWatch watch_;
};

}  // namespace plait
