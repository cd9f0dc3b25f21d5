#pragma once

#include <map>
#include <set>

#include "collectives/call.hpp"
#include "comm/comm.hpp"
#include "engine/engine.hpp"

namespace plait::coll {

// Ends the collectives of each communicator that has a dead member, a moment after this rank has the news.
//
// A call fails at once only if it waits for the dead, so those that the member had finished can still succeed
// elsewhere. But a rank may also wait for a live one that has met the death, and will never make the call.
class GracePeriod final : public Protocol, Waiter {
 public:
  static constexpr Duration length = std::chrono::milliseconds(200);

  GracePeriod(Engine& engine, const Communicators& communicators)
      : Protocol(engine), communicators_(communicators) {}

  // For each collective while the engine screens, since the communicator may be younger than the news.
  void note_use(const Comm& comm) noexcept;
  void retire(Context comm) noexcept;

 private:
  struct Sentence {
    Instant deadline;
    Fault death;
  };

  void examine(const Comm& comm);
  Instant next_deadline() const;
  void peers_failed() noexcept override;
  bool is_ready() override { return sentences_.empty() || engine_.job().now() >= next_deadline(); }
  void before_sleep(Wakeups& wakeups) override;
  void resume() override;

  const Communicators& communicators_;
  std::set<Context> examined_;
  std::map<Context, Sentence> sentences_;
};

// The same for one call that only a group makes, whose context other groups go on using.
class GroupGracePeriod final : Waiter {
 public:
  GroupGracePeriod(Call& call, const Group& group);

 private:
  bool is_ready() override;
  void before_sleep(Wakeups& wakeups) override;
  void resume() override { call_.abort(death_); }

  Call& call_;
  const Group& group_;
  Fault death_;
  Instant deadline_ = Instant::max();
};

}  // namespace plait::coll
