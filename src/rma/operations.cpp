// The parts of the operations that are not inline: checks, and the way to a remote target.
#include "rma/window.hpp"

namespace plait::rma {

void Window::compare_and_swap(Waiting& waiting, const void* value, const void* compare, void* result,
                              const Location& at) {
  Target& target = accessed(at);
  const Buffer there = locate(target, at);
  std::array<std::byte, 2 * largest_swap> values;
  std::memcpy(values.data(), value, there.bytes);
  std::memcpy(values.data() + there.bytes, compare, there.bytes);
  const Buffer fetched = Buffer::dense(result, there.bytes);
  if (!target.is_direct()) {
    const Buffer operand = Buffer::dense(values.data(), 2 * there.bytes);
    return issue(waiting, target, {RecordKind::compare_and_swap, {}, there, operand, fetched, nullptr});
  }
  rma::compare_and_swap(state_.neighbours.update_lock(target.place), values.data(),
                        placed_at(target.base, there).base, there.bytes, fetched.base);
}

// A remote lock of MPI_Win_lock_all is asked for with the first operation.
void Window::issue(Waiting& waiting, Target& target, const Access& access) {
  if (access.target.bytes == 0) return end_at_once(access.request);
  RemoteTarget& remote = *target.remote;
  if (is_lock_all_checked_ && !target.taken_lock) {
    locked_for_all_.push_back(remote.rank());
    target.taken_lock = LockType::shared;
    remote.lock(LockType::shared);
  }
  if (!remote.is_linked()) busy_targets_.push_back(remote);
  remote.issue(waiting, access);
  if (!remote.is_linked()) busy_targets_.push_back(remote);  // another thread may have flushed meanwhile
}

void Window::enter_fence_epoch(const Location& at) {
  if (is_fence_open_ && locks_ == 0 && !started_) [[likely]] {
    has_fence_accesses_ = true;
    return;
  }
  refuse_call(fmt::format("access rank {} at displacement {}", at.rank, at.displacement),
              started_      ? "that rank is not in the group of MPI_Win_start"
              : locks_ != 0 ? "that rank is not locked, and others are; call MPI_Win_lock for it"
                            : "no epoch is open; call MPI_Win_fence, MPI_Win_start, MPI_Win_lock or "
                              "MPI_Win_lock_all first");
}

void Window::check_reach(const Location& at, const Buffer& access) const {
  const int own_rank = state_.comm->rank();
  const bool is_for_target_to_check = state_.flavor == Flavor::dynamic && at.rank != own_rank;
  if (access.bytes == 0 || is_for_target_to_check || state_.holds(at.rank, access)) return;
  throw Error(ErrorClass::rma_range, state_.describe_overreach(own_rank, at.rank, access));
}

void Window::refuse_displacement(const Location& at) const {
  fail(ErrorClass::rma_range,
       "rank {} of {} has asked rank {} for displacement {}, which is past the end of the address space; "
       "check "
       "target_disp",
       state_.comm->rank(), state_.name(), at.rank, at.displacement);
}

void Window::refuse_sizes(const char* source, std::size_t bytes, const char* sink, std::size_t room) {
  fail(ErrorClass::type,
       "the {}'s count and datatype make {} bytes, but the {}'s make only {}; they must describe the same "
       "data",
       source, bytes, sink, room);
}

}  // namespace plait::rma
