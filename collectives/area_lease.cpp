#include "collectives/area_lease.hpp"

#include "collectives/shared_area.hpp"

namespace plait::coll {

AreaLease::AreaLease() = default;
AreaLease::~AreaLease() = default;

void AreaLease::skip_past(std::uint64_t call) noexcept {
  if (area_ && area_->can_count(call)) area_->skip_past(call);
}

int AreaLease::awaited() const {
  if (candidate_) return candidate_->missing_rank();
  return area_ && awaited_leader_ == no_rank ? area_->awaited() : awaited_leader_;
}

SharedArea& AreaLease::propose(std::unique_ptr<SharedArea> candidate) noexcept {
  candidate_ = std::move(candidate);
  candidate_->consensus().join(candidate_->rank());
  return *candidate_;
}

void AreaLease::settle() noexcept {
  awaited_leader_ = no_rank;
  std::unique_ptr<SharedArea> candidate = std::move(candidate_);
  if (!candidate || !candidate->consensus().settle(candidate->ranks())) return;
  area_ = std::move(candidate);
  step_seen_ = never;
  resume_service();
}

bool AreaLease::renew(std::uint64_t call, AreaSize size) {
  if (area_->size() < size) return false;
  if (!area_->can_count(call) || (is_parked_ && !area_->consensus().unpark(area_->ranks()))) {
    drop();
    return false;
  }
  resume_service();
  return true;
}

void AreaLease::resume_service() {
  is_parked_ = false;
  serves_below_ = {never, area_->end_of_lap(), area_->size() == AreaSize::large ? area_->end_of_lap() : 0};
}

int AreaLease::park() {
  const int parked = area_->is_between_exchanges() ? area_->consensus().park(area_->step()) : 0;
  is_parked_ = parked != 0;
  if (is_parked_) serves_below_ = {never};
  return parked;
}

void AreaLease::drop() noexcept {
  area_.reset();
  is_parked_ = false;
  serves_below_ = {never};
}

}  // namespace plait::coll
