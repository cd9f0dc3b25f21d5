#pragma once

#include <map>

#include "engine/engine_core.hpp"

namespace plait {

struct PartingFrame {
  enum class Kind : std::uint64_t {
    farewell,  // the sender has nothing open, and may exit without another word
    noted,     // the answer, which shows that all before the farewell has arrived
    back,      // takes the farewell back
    gone       // the sender is exiting
  };

  std::uint64_t type = 60;
  Kind kind{};
};

// Lets a rank whose last session has ended exit at any time, with no barrier. Its messages have arrived by
// then, and its peers take the end of its rails for no fault. Only ranks of this job that it has talked to
// take part.
class PartingProtocol final : public Protocol {
 public:
  explicit PartingProtocol(EngineCore& engine);

  void say_farewell();
  // Whether an exit would lose nothing that was sent before that.
  bool may_exit() const;
  // This rank will talk again to the peers that pass the test.
  template <class Test>
  void come_back_to(const Test& test) {
    for (auto& [peer, state] : states_) {
      if (state.was_told && !state.is_gone && test(peer)) take_back_farewell(peer, state);
    }
  }
  // Spares the peers a wait for an answer. It may not arrive.
  void announce_exit() noexcept;
  bool is_gone(int peer) const;

 private:
  struct State {
    bool was_told = false;  // this rank's farewell stands
    int answers_due = 0;
    bool is_gone = false;
  };

  void frame_arrived(Peer& peer, const PartingFrame& frame, Frame);
  void take_back_farewell(int peer, State& state);
  bool is_in_touch(const Peer& peer) const;

  std::map<int, State> states_;  // by peer
};

}  // namespace plait
