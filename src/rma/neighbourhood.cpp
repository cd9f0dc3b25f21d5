#include "rma/neighbourhood.hpp"

namespace plait::rma {

std::size_t Neighbourhood::row_bytes(int size) {
  return (size * sizeof(Cell) + alignof(Control) - 1) / alignof(Control) * alignof(Control);
}

std::size_t Neighbourhood::bytes_for(int size) { return size * (sizeof(Control) + row_bytes(size)); }

Neighbourhood::Neighbourhood(std::byte* words, Group members, int own_place, SharedMemory* waker)
    : controls_(reinterpret_cast<Control*>(words)),
      members_(std::move(members)),
      own_place_(own_place),
      waker_(waker) {}

Neighbourhood::Cell& Neighbourhood::cell(int from, int to) const {
  auto* rows = reinterpret_cast<std::byte*>(controls_ + size());
  return reinterpret_cast<Cell*>(rows + from * row_bytes(size()))[to];
}

void Neighbourhood::begin_waiting(int place) const {
  ++controls_[own_place_].waits;
  ++controls_[place].waiters;
}

void Neighbourhood::end_waiting(int place) const {
  --controls_[place].waiters;
  --controls_[own_place_].waits;
}

bool Neighbourhood::wake_waiters() const {
  for (int place = 0; place < size(); ++place) {
    if (controls_[place].waits != 0) wake(place);
  }
  return controls_[own_place_].waits != 0;
}

void Neighbourhood::wake(int place) const {
  if (place != own_place_) waker_->wake(members_.job_rank(place));
}

void Neighbourhood::note_remote_holder(std::optional<int> holder) const {
  controls_[own_place_].remote_holder.store(holder.value_or(-1) + 1, std::memory_order_relaxed);
}

std::optional<int> Neighbourhood::holder_of(int place) const {
  for (int holder = 0; holder < size(); ++holder) {
    if (cell(holder, place).holds) return members_.job_rank(holder);
  }
  const int remote = controls_[place].remote_holder;
  return remote != 0 ? std::optional(remote - 1) : std::nullopt;
}

void Neighbourhood::reach_fence() {
  controls_[own_place_].fences.store(++fences_, std::memory_order_release);
  for (int place = 0; place < size(); ++place) wake(place);
}

void Neighbourhood::post_to(int origin) const {
  ++own_cell(origin).posts;
  wake(origin);
}

bool Neighbourhood::has_posted(int target) const {
  return cell(target, own_place_).posts != own_cell(target).completions;
}

void Neighbourhood::complete_at(int target) const {
  ++own_cell(target).completions;
  wake(target);
}

bool Neighbourhood::has_completed(int origin) const {
  return cell(origin, own_place_).completions == own_cell(origin).posts;
}

}  // namespace plait::rma
