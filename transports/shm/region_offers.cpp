#include "transports/shm/region_offers.hpp"

#include "base/descriptor_passing.hpp"
#include "base/error.hpp"

namespace plait::shm {

void RegionOffers::add(int owner, const ReceivedControl& offer) {
  const Id id{owner, offer.message.key};
  if (given_up_.erase(id) != 0) return;
  Offer& entry = offers_[id];
  try {
    if (offer.memory_dropped) fail_for_dropped_descriptor("take shared memory from a local peer");
    entry.mapping = std::make_unique<Mapping>(offer.memory);
  } catch (const std::exception&) {
    entry.error = std::current_exception();
  }
}

std::unique_ptr<SharedRegion> RegionOffers::take(Id id) {
  const auto offer = offers_.extract(id);
  if (!offer) return nullptr;
  if (offer.mapped().error) std::rethrow_exception(offer.mapped().error);
  return std::move(offer.mapped().mapping);
}

}  // namespace plait::shm
