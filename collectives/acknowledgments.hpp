#pragma once

#include <map>

#include "comm/comm.hpp"
#include "engine/engine_core.hpp"

namespace plait::coll {

// Which members of a rank's communicators have failed, and how many of them the program has acknowledged.
class Acknowledgments {
 public:
  Acknowledgments(const EngineCore& engine, const Communicators& communicators)
      : engine_(engine), communicators_(communicators) {}

  // Of both groups, in the order in which this rank learnt of it. The acknowledged ones are the first.
  Group failed_in(const Comm& comm) const;
  int count_in(const Comm& comm) const;
  // Acknowledges up to so many of the first. Gives how many are acknowledged now.
  int acknowledge(const Comm& comm, int most);
  void forget(Context comm) noexcept { counts_.erase(comm); }

  // Where deaths are survived: the failure that keeps a program from waiting for any source in this context,
  // until it is acknowledged. Null if there is none.
  const Fault* interruption_in(Context context) noexcept;

 private:
  const Fault* first_unacknowledged_sender(const Comm& comm) const noexcept;

  const EngineCore& engine_;
  const Communicators& communicators_;
  std::map<Context, int> counts_;
  // A wait asks again and again. This context had no interruption at that count of the engine's setbacks.
  std::pair<Context, std::uint64_t> known_as_clear_{};
};

}  // namespace plait::coll
