#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.hpp"
#include "base/fault.hpp"
#include "base/service_messages.hpp"
#include "engine/waiter.hpp"

namespace plait {

class EngineCore;

// Whoever knows for certain which processes have died: mpirun, or the simulator in its place.
class FailureDetector {
 public:
  // Readable when `next_death` may have something, or negative.
  virtual int descriptor() const = 0;
  // Never blocks. The process has stopped for good.
  virtual std::optional<Death> next_death() = 0;
  // Makes this process one of the dead, and leaves the others alive.
  virtual void end_this_process(std::string_view why) noexcept = 0;

 protected:
  ~FailureDetector() = default;
};

// Makes a rank outlive the other processes of its mpirun, for as long as this object lives. It turns the
// detector's news into failed peers, and sees to it that nothing else does: all ranks must agree on who is
// dead. So where two live processes cannot reach each other, one of them ends.
//
// It is a waiter that progress looks at, so an engine without one pays nothing.
class DeathWatch final : Waiter {
 public:
  static constexpr Duration pause_between_looks = std::chrono::microseconds(50);

  DeathWatch(EngineCore& engine, FailureDetector& detector);
  DeathWatch(const DeathWatch&) = delete;
  ~DeathWatch();

  // Takes the news at once. It ends no request, so it may be called from anywhere.
  void look() noexcept;
  // For the peers of a domain that has been opened.
  void repeat_news() noexcept;

  // Whether the detector would tell of this peer's death.
  bool covers(int peer) const;
  // How long the news of it may take, from when its host fell silent.
  Duration patience_with(int peer) const;
  // This rank cannot go on with the peer. It ends, unless the peer's death is known within that time.
  void doubt(int peer, Duration patience, const Fault& cause) noexcept;
  // As LinkContext::warn_once, a little later, unless the death of the peer explains it. That may be
  // any_source.
  void warn_unless_dead(int peer, std::string topic, std::string message);

 private:
  struct Doubt {
    ProcessName process;
    Instant deadline;
    Fault cause;
  };
  struct Warning {
    std::optional<ProcessName> process;
    Instant time;
    std::string topic;
    std::string message;
  };

  bool is_ready() override;
  void resume() override;
  void before_sleep(Wakeups& wakeups) override;
  Instant next_deadline() const;
  bool is_dead(const ProcessName& process) const;
  void end_for(const Fault& cause) noexcept;

  EngineCore& engine_;
  FailureDetector& detector_;
  Instant next_look_{};
  std::vector<Death> deaths_;
  std::size_t deaths_declared_ = 0;
  std::vector<Doubt> doubts_;
  std::vector<Warning> warnings_;
};

}  // namespace plait
