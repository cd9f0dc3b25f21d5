#pragma once

#include <set>

#include "engine/engine_core.hpp"

namespace plait {

struct StayFrame {
  std::uint64_t type = 61;
  std::uint64_t is_answer = 0;
};

// Makes all ranks keep their transports after MPI_Finalize, if any has a use for sessions. Such a rank
// spreads the word along a binary tree, and enters the launcher's barrier only when the answers are back. So
// after the barrier all know, under every launcher, and a job without sessions sends nothing for this.
class StayingProtocol final : public Protocol {
 public:
  explicit StayingProtocol(EngineCore& engine);

  void ask_all_to_stay();
  bool has_all_answers() const { return awaited_.empty(); }
  bool must_stay() const { return !asked_.empty(); }

 private:
  void frame_arrived(Peer& peer, const StayFrame& frame, Frame);
  void peer_lost(Peer& peer) noexcept override;
  void ask_neighbours_of(int rank);
  void answer_if_done() noexcept;

  std::set<int> asked_;  // with this rank, and the one that asked it
  std::set<int> awaited_;
  Peer* asker_ = nullptr;  // until it has its answer
};

}  // namespace plait
