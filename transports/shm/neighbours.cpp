#include "transports/shm/neighbours.hpp"

#include <algorithm>

#include "transports/shm/address.hpp"

namespace plait::shm {
namespace {

// A poll of this many rings costs less than a doorbell would.
constexpr std::size_t most_without_doorbells = 8;
constexpr std::size_t most_doorbells = 2048;

}  // namespace

Neighbours::Neighbours(const TransportHost& host) : host_(host) {
  const std::size_t ranks = host.size();
  if (ranks > most_without_doorbells) memory_.emplace(std::min(ranks, most_doorbells) * sizeof(Doorbell));
}

void Neighbours::learn() {
  std::vector<int> ranks;
  for (int rank = 0; rank < host_.size(); ++rank) {
    if (host_.is_local(rank)) ranks.push_back(rank);
  }
  first_rank_ = ranks.front();
  count_ = ranks.size();
  places_.resize(ranks.back() - first_rank_ + 1);
  for (std::size_t place = 0; place < count_; ++place) places_[ranks[place] - first_rank_] = place;
  const bool wants_doorbells = memory_ && count_ > most_without_doorbells && count_ <= most_doorbells;
  if (!wants_doorbells || !memory_->join(doorbell_locator(host_.address_of(first_rank_)))) memory_.reset();
}

Doorbell* Neighbours::doorbell_of(int rank) const {
  return memory_ ? reinterpret_cast<Doorbell*>(memory_->bytes().data()) + place_of(rank) : nullptr;
}

}  // namespace plait::shm
