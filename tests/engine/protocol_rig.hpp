#pragma once

#include <gtest/gtest.h>

#include <deque>

#include "tests/engine/traffic.hpp"
#include "tests/sim/sim_rank.hpp"

namespace plait::test {

// An engine with no protocol and no event loop. The test plays rank 1, at the other end of one rail that
// cannot fail: it gives the engine frames, and reads those that the engine sends.
class ProtocolRig : public testing::Test {
 protected:
  ProtocolRig() {
    engine.attach(engine.peers().own_domain(), "script", [this](TransportHost& host) {
      host_ = &host;
      return std::make_unique<Silence>();
    });
    host_->rail_up(rail_);
  }
  ~ProtocolRig() override { engine.check_invariants(); }

  Peer& peer() { return *engine.peers().find(1); }

  template <class Header>
  void give(const Header& header, Frame payload = {}) {
    Bytes frame(sizeof header + payload.size());
    std::ranges::copy(payload, write_header(frame.data(), header));
    host_->frame_arrived(rail_, frame);
    engine.progress();
  }

  // The oldest frame that the engine has sent, which must be of this type.
  template <class Header>
  Header take(Bytes* payload = nullptr) {
    engine.progress();
    if (rail_.sent.empty() || read_header<FrameType>(rail_.sent.front()) != frame_type_of<Header>) {
      ADD_FAILURE() << "the next frame is not of type " << int(frame_type_of<Header>);
      return {};
    }
    const Bytes frame = std::move(rail_.sent.front());
    rail_.sent.pop_front();
    if (payload != nullptr) payload->assign(frame.begin() + sizeof(Header), frame.end());
    return read_header<Header>(frame);
  }
  bool is_silent() {
    engine.progress();
    return rail_.sent.empty();
  }

 private:
  struct Silence final : Transport {
    std::string address() const override { return "script"; }
    bool may_reach(int) const override { return true; }
    void connect(int) override {}
    bool poll() override { return false; }
    bool arm(Wakeups&) override { return true; }
  };

  struct Recorder final : Rail {
    Recorder() : Rail(1, {.name = "script", .max_frame = 4096, .can_fail = false}) {}
    std::byte* reserve(std::size_t size) override { return sent.emplace_back(size).data(); }
    bool commit(std::size_t) override { return false; }
    void close() override {}
    std::deque<Bytes> sent;
  };

  sim::Fabric surroundings_{sim::Scenario::blocked(2, 2)};
  Recorder rail_;
  TransportHost* host_ = nullptr;

 protected:
  EngineCore engine{*surroundings_.ranks[0]};
};

}  // namespace plait::test
