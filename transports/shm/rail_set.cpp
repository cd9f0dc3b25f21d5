#include "transports/shm/rail_set.hpp"

#include <functional>

namespace plait::shm {

using Use = ShmRail::Use;

void RailSet::add(ShmRail& rail) {
  all_.push_back(&rail);
  polled_.reserve(all_.capacity());
  polled_.push_back(&rail);
}

std::size_t RailSet::remove_closed() {
  std::erase_if(polled_, std::mem_fn(&ShmRail::is_closed));
  return std::erase_if(all_, std::mem_fn(&ShmRail::is_closed));
}

// A writer does not fence between its frame and its look at the flag. So a rail is polled for a whole period
// more after its flag is set, and once in each period after that.
[[gnu::noinline]] void RailSet::park_idle() noexcept {
  if (doorbell_ == nullptr) return;
  for (ShmRail* rail : all_) {
    if (rail->has_frame()) {
      unpark(*rail);
    } else if (rail->use == Use::recent) {
      rail->use = Use::none;
    } else if (rail->use == Use::none && rail->peer_has_doorbells()) {
      rail->use = Use::parking;
      rail->update_sleep_flag();
    } else if (rail->use == Use::parking) {
      rail->use = Use::parked;
    }
  }
  std::erase_if(polled_, [](const ShmRail* rail) { return rail->use == Use::parked; });
}

[[gnu::noinline]] void RailSet::answer_doorbell() noexcept {
  const std::uint64_t rung = doorbell_->rung.exchange(0);
  for (ShmRail* rail : all_) {
    if ((rail->peers_bit() & rung) != 0) unpark(*rail);
  }
}

void RailSet::unpark(ShmRail& rail) noexcept {
  const Use before = std::exchange(rail.use, Use::recent);
  if (before == Use::parked) polled_.push_back(&rail);
  if (before >= Use::parking) rail.update_sleep_flag();
}

void RailSet::set_sleeping(bool sleeps) const {
  if (doorbell_ != nullptr) doorbell_->sleeps.store(sleeps, std::memory_order_relaxed);
}

}  // namespace plait::shm
