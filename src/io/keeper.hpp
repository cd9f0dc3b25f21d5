// A file's first rank keeps its shared pointer and its locks, so that no helper file is needed.
#pragma once

#include <map>
#include <optional>

#include "collectives/task.hpp"
#include "io/range_locks.hpp"

namespace plait::io {

struct KeeperRequest {
  enum class Verb : std::uint64_t { advance, lock_shared, lock_exclusive, unlock };

  std::uint64_t type = 21;
  Verb verb = Verb::advance;
  Context file = 0;
  std::uint64_t ticket = 0;
  std::uint64_t view = 0;  // whose pointer advances
  Count distance = 0;
  Bounds range;  // of a lock
};

struct KeeperAnswer {
  std::uint64_t type = 22;
  std::uint64_t ticket = 0;
  Count position = 0;
};

// Each view of a file has its own, which begins at 0. So setting a view takes no message.
class SharedPointers {
 public:
  Count& of_view(std::uint64_t view) { return positions_[view]; }
  // The same, at a moment when all ranks are known to have that view.
  Count& of_common_view(std::uint64_t view) {
    positions_.erase(positions_.begin(), positions_.lower_bound(view));
    return of_view(view);
  }

 private:
  std::map<std::uint64_t, Count> positions_;
};

class Ticket;

// Both sides of that, for all files of one rank. A file is named by its communicator's context.
class KeeperProtocol final : public Protocol {
 public:
  explicit KeeperProtocol(EngineCore& engine);

  void begin_keeping(const Comm& file);
  void end_keeping(const Comm& file);
  SharedPointers& pointers_of(const Comm& file) { return kept_.at(file.context()).pointers; }

 private:
  friend class Ticket;

  struct Kept {
    SharedPointers pointers;
    RangeLocks locks;
  };

  void send(Peer& keeper, const KeeperRequest& request);
  void answer(int peer, const KeeperAnswer& answer);
  void grant(const RangeLocks::Claim& claim);
  void request_arrived(Peer& peer, const KeeperRequest& request, Frame);
  void answer_arrived(Peer& peer, const KeeperAnswer& answer, Frame);
  void peer_lost(Peer& peer) noexcept override;

  std::map<Context, Kept> kept_;
  std::map<std::uint64_t, Ticket*> tickets_;
  std::uint64_t latest_ticket_ = 0;
};

// One request to a file's keeper. A lock is given up when its ticket ends.
class Ticket {
 public:
  Ticket(KeeperProtocol& protocol, const Comm& file, const KeeperRequest& request);
  Ticket(const Ticket&) = delete;
  ~Ticket();

  // Sends the request, and waits for its answer.
  coll::Task ask(coll::Call& call);
  // Where the shared pointer was.
  Count position() const { return *answer_; }

 private:
  friend class KeeperProtocol;

  KeeperProtocol& protocol_;
  Peer& keeper_;
  KeeperRequest request_;
  std::optional<Count> answer_;
};

}  // namespace plait::io
