#include "collectives/area_pool.hpp"

#include "collectives/shared_area.hpp"

namespace plait::coll {
namespace {

// For the areas of one size: so many bytes of address space, or so many of the largest if that is more.
struct AreaBudget {
  std::size_t bytes;
  std::size_t areas;
};
constexpr AreaBudget small_areas{std::size_t{24} << 20, 16};
constexpr AreaBudget large_areas{std::size_t{80} << 20, 3};

constexpr std::uint64_t refusals_after_failure = 16;

}  // namespace

AreaPool::AreaPool(EngineCore& engine) : Protocol(engine) { handle<&AreaPool::park_arrived>(); }

// Only an area that has been idle since the lease last asked is evicted. So teams that take turns keep what
// they have, and do not drive each other out.
bool AreaPool::admits(AreaLease& lease, AreaSize size, int ranks) noexcept {
  ++clock_;
  drop_unclaimed();
  review();
  const std::uint64_t last_asked_at = std::exchange(lease.asked_at_, clock_);
  if (clock_ < refuses_until_[static_cast<std::size_t>(size)]) return false;
  if (has_room(size, SharedArea::bytes_for(ranks, size))) {
    leases_.push_back(lease);
    return true;
  }
  for (AreaLease& other : leases_) {
    if (other.area_ && other.area_->size() == size && other.used_at_ <= last_asked_at) evict(other);
  }
  return false;
}

void AreaPool::note_failure(AreaSize size, const Fault& cause) noexcept {
  refuses_until_[static_cast<std::size_t>(size)] = clock_ + refusals_after_failure;
  if (std::exchange(has_warned_, true)) return;
  unless_out_of_memory([&] {
    const std::string message =
        fmt::format("a communicator's collectives will be slower: {}", cause.message());
    if (!engine_.failures().survives_deaths()) return engine_.job().warn(message);
    engine_.peers().links.warn_about(any_source, "shared area", message);
  });
}

void AreaPool::note_unclaimed(const Offer& offer) noexcept {
  unclaimed_[offers_noted_++ % unclaimed_.size()] = offer;
}

void AreaPool::review() noexcept {
  for (AreaLease& lease : leases_) {
    if (lease.is_parked_ && lease.area_->consensus().is_closed(lease.area_->ranks())) lease.drop();
    if (lease.area_ && std::exchange(lease.step_seen_, lease.area_->step()) != lease.area_->step())
      lease.used_at_ = clock_;
    if (!lease.area_ && !lease.candidate_) lease.unlink();
  }
}

void AreaPool::drop_unclaimed() noexcept {
  for (std::optional<Offer>& offer : unclaimed_) {
    try {
      if (offer && engine_.shared_memory(offer->owner)->attach(offer->owner, offer->key)) offer.reset();
    } catch (const std::exception&) {
      offer.reset();
    }
  }
}

void AreaPool::domain_left(const Domain& domain) noexcept {
  for (std::optional<Offer>& offer : unclaimed_) {
    if (offer && domain.has(offer->owner)) offer.reset();
  }
}

bool AreaPool::has_room(AreaSize size, std::size_t bytes) const {
  std::size_t total = bytes;
  std::size_t largest = bytes;
  for (const AreaLease& lease : leases_) {
    for (const SharedArea* area : {lease.area_.get(), lease.candidate_.get()}) {
      if (area == nullptr || area->size() != size) continue;
      total += area->bytes();
      largest = std::max(largest, area->bytes());
    }
  }
  const AreaBudget budget = size == AreaSize::small ? small_areas : large_areas;
  return total <= std::max(budget.bytes, budget.areas * largest);
}

// The first rank to park asks the others, and so does one that finds that they have not.
void AreaPool::evict(AreaLease& lease) noexcept {
  if (!lease.is_parked_ && lease.park() != 1) return;
  unless_out_of_memory([&] {
    for (const int member : lease.area_->job_ranks()) {
      if (member != engine_.job().rank())
        engine_.peers().reach(member).send_control(ParkFrame{.key = lease.area_->key()});
    }
  });
}

void AreaPool::park_arrived(Peer& /*from*/, const ParkFrame& frame, Frame /*rest*/) {
  for (AreaLease& lease : leases_) {
    if (lease.area_ && lease.area_->key() == frame.key && !lease.is_parked_) lease.park();
  }
}

}  // namespace plait::coll
