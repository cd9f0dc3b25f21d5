#include "runtime/card_book.hpp"

#include <algorithm>
#include <cstring>

namespace plait {

void CardBook::write(const Card& own) {
  own_card_ = own.write();
  index_own_card();
}

void CardBook::read_all() {
  is_complete_ = true;
  if (!name_) std::memcpy(&name_.emplace().launcher, secret().prove({}).data(), sizeof(JobName::launcher));
  index_cards();
  // On a crowded host ranks sleep too often for that to pay.
  sleepers_fence_for_all_ = !is_crowded(rank()) && std::ranges::all_of(neighbours(), [&](int peer) {
    return head_of(peer).membarrier;
  });
}

}  // namespace plait
