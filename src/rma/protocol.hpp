#pragma once

#include <unordered_map>

#include "collectives/collectives.hpp"
#include "rma/stream.hpp"

namespace plait::rma {

class RemoteTarget;
class Window;
struct PendingLocks;

// Carries the streams of all windows of one rank. Destroy it after them, and before the engine.
class WindowProtocol final : public Protocol {
 public:
  WindowProtocol(Engine& engine, coll::Collectives& collectives);

  Engine& engine() const { return static_cast<Engine&>(engine_); }
  coll::Collectives& collectives() const { return collectives_; }

  // Numbers are not used again, so a frame that comes after its window was freed finds none.
  std::uint32_t new_number() { return ++latest_number_; }
  void add(std::uint32_t number, Window& window) { windows_.emplace(number, &window); }
  void remove(std::uint32_t number);

  IntrusiveList<OutStream>& backlog_of(const Peer& peer) { return backlogs_[peer.id()]; }

  // Those of any window whose lock was asked for, and is not known to be granted.
  IntrusiveList<RemoteTarget, PendingLocks> pending_locks;

 private:
  Window* find(std::uint32_t number);
  void requests_arrived(Peer& peer, const RequestFrame& frame, Frame records);
  void replies_arrived(Peer& peer, const ReplyFrame& frame, Frame records);
  bool advance(Peer& peer) override;
  void peer_lost(Peer& peer) noexcept override;
  void contexts_closed(Context first, const Fault& cause) noexcept override;

  coll::Collectives& collectives_;
  std::unordered_map<std::uint32_t, Window*> windows_;
  std::pair<std::uint32_t, Window*> latest_found_;
  std::unordered_map<int, IntrusiveList<OutStream>> backlogs_;  // by peer
  std::uint32_t latest_number_ = 0;
};

}  // namespace plait::rma
