#pragma once

#include <vector>

#include "transports/shm/shm_rail.hpp"

namespace plait::shm {

// The rails that the engine knows to be up. A poll looks only at those that have brought frames lately. The
// others are parked: their writers find the reader's sleep flag set, and ring its doorbell.
class RailSet {
 public:
  const std::vector<ShmRail*>& all() const { return all_; }
  const std::vector<ShmRail*>& polled() const { return polled_; }

  void use_doorbell(Doorbell& own) { doorbell_ = &own; }
  void add(ShmRail& rail);
  // Returns how many there were.
  std::size_t remove_closed();

  bool has_news() const {
    if (doorbell_ != nullptr && doorbell_->rung.load(std::memory_order_relaxed) != 0) return true;
    for (const ShmRail* rail : polled_) {
      if (rail->has_frame()) return true;
    }
    return false;
  }
  // Returns whether there were any.
  bool deliver_frames(TransportHost& host) {
    if (doorbell_ != nullptr && doorbell_->rung.load(std::memory_order_relaxed) != 0) [[unlikely]]
      answer_doorbell();
    bool moved = false;
    for (ShmRail* rail : polled_) {
      if (!rail->has_frame()) continue;
      rail->use = ShmRail::Use::recent;
      rail->deliver_frames(host);
      moved = true;
    }
    return moved;
  }
  // Call it every few thousand polls.
  void park_idle() noexcept;

  void set_sleeping(bool sleeps) const;

 private:
  void answer_doorbell() noexcept;
  void unpark(ShmRail& rail) noexcept;

  std::vector<ShmRail*> polled_;  // has room for all
  Doorbell* doorbell_ = nullptr;
  std::vector<ShmRail*> all_;
};

}  // namespace plait::shm
