#include "transports/shm/region_offers.hpp"

#include "base/descriptor_passing.hpp"
#include "base/error.hpp"

namespace plait::shm {

void RegionOffers::add(const ReceivedControl& offer) {
  const Id id{offer.message.from, offer.message.key};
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

void UnsentOffers::add(std::uint64_t key, FileDescriptor memory, std::span<const int> peers, int own_rank) {
  const auto shared = std::make_shared<FileDescriptor>(std::move(memory));
  offers_.reserve(offers_.size() + peers.size());
  for (const int peer : peers) {
    if (peer != own_rank) offers_.push_back({peer, key, shared});
  }
}

void UnsentOffers::send(ControlSender& sender, DeferredErrors& errors) noexcept {
  const Instant now = Clock::now();
  const auto has_left = [&](const Offer& offer) {
    try {
      const ControlMessage message{.kind = ControlMessage::Kind::region, .key = offer.key};
      return sender.send(make_control_socket(), offer.peer, message, *offer.memory).has_value();
    } catch (const Shortage&) {
      throw;
    } catch (const Error&) {
      return true;  // the peer has gone, or its transport has
    }
  };
  std::erase_if(offers_, [&](const Offer& offer) {
    if (now < std::max(paused_until_, sender.paused_until())) return false;
    bool is_done = false;
    if (!errors.attempt([&] { is_done = has_left(offer); })) paused_until_ = errors.retry_time();
    return is_done;
  });
}

}  // namespace plait::shm
