#include "transports/tcp/descriptor_budget.hpp"

#include <algorithm>
#include <utility>

namespace plait::tcp {
namespace {

constexpr int standing_descriptors = 20;
constexpr std::chrono::seconds time_shrunk{10};
// Closing takes a round trip, so several waiters' worth is done side by side.
constexpr int most_closed_ahead = 16;

}  // namespace

void DescriptorBudget::Claim::set(Use use, int count) {
  budget_.held_[std::size_t(std::exchange(use_, use))] -= std::exchange(count_, count);
  budget_.held_[std::size_t(use)] += count;
  budget_.has_work_ |= budget_.has_waiters() || budget_.held() > budget_.capacity_;
}

int DescriptorBudget::share_of(std::uint64_t limit) {
  const int spare = int(std::min<std::uint64_t>(limit, 1 << 24)) - standing_descriptors;
  return std::max(spare - spare / 4, least_capacity);
}

void DescriptorBudget::set_share(int share, Instant now) {
  if (now < shrunk_until_) share = std::min(share, capacity_);
  has_work_ |= std::exchange(capacity_, share) != share;
}

void DescriptorBudget::shrink(Instant now) {
  if (!can_shrink()) return;
  capacity_ = std::max(held() - held() / 4, least_capacity);
  shrunk_until_ = now + time_shrunk;
  has_work_ = true;
}

void DescriptorBudget::enqueue(Waiters& waiters, Waiter& waiter) {
  if (!waiter.is_linked()) waiters.push_back(waiter);
  has_work_ = true;
}

void DescriptorBudget::work() {
  while (has_room() && (can_serve_caller() || !acceptors_.empty())) {
    const bool accepts = !acceptors_.empty() && (acceptor_is_next_ || !can_serve_caller());
    acceptor_is_next_ = !accepts;
    (accepts ? acceptors_ : callers_).pop_front().proceed();
  }
  const int most_kept = capacity_ - room_wanted();
  while (held() - held(Use::closing) > most_kept && !(unused_.empty() && used_.empty()))
    (unused_.empty() ? used_ : unused_).pop_front().begin_closing();
  has_work_ = false;
}

// Nobody knows how many calls wait to be accepted.
int DescriptorBudget::room_wanted() const {
  const int most_for_calls = std::min(most_calls() - held(Use::call), most_closed_ahead);
  int for_calls = 0;
  for (auto caller = callers_.begin(); caller != callers_.end() && for_calls < most_for_calls; ++caller)
    ++for_calls;
  return for_calls + (acceptors_.empty() ? 0 : std::clamp(capacity_ / 4, 1, most_closed_ahead));
}

}  // namespace plait::tcp
