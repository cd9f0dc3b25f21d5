// A window's life, its peers, and what all kinds of epoch share.
#include "rma/window.hpp"

#include "collectives/operations.hpp"

namespace plait::rma {
namespace {

// Programs spin on calls that never have to wait, so these progress now and then: more often if ranks may be
// waiting for this one to serve them.
constexpr unsigned calls_per_progress = 64;
constexpr unsigned calls_per_service = 4;

}  // namespace

Window::Window(WindowState state, bool fences_by_records)
    : state_(std::move(state)),
      targets_(group().size()),
      origins_(is_served() ? group().size() : 0),
      fences_by_records_(fences_by_records) {
  set_name("");
  state_.protocol.collectives().revocations().revoke_at_first_death(*state_.comm);
  state_.protocol.add(state_.segments[state_.comm->rank()].number, *this);
  if (const Fault* death = state_.engine().closure_of(state_.comm->context())) break_off(*death);
  if (!is_served()) return;
  state_.engine().begin_service();
  state_.engine().note_service_request();  // a new window is about to be used
}

Window::~Window() {
  state_.protocol.remove(state_.segments[state_.comm->rank()].number);
  if (is_served()) state_.engine().end_service();
}

void Window::set_name(std::string_view name) {
  Comm& comm = *state_.comm;
  comm.name = name.empty() ? fmt::format("window #{:x}", comm.context() >> traffic_bits)
                           : fmt::format("window \"{}\"", name);
}

void Window::close(Waiting& waiting) {
  if (is_closed_ && !is_broken()) return;
  Fault fault;
  try {
    end_fence_epoch("free it");
    fault = settle_busy_targets(waiting, Completion::remote);
    collectives(waiting).run_by_messages<coll::barrier>();
  } catch (const Error&) {
    if (!is_broken()) throw;
    fault = state_.breakage;
    for (const auto& target : targets_) {
      if (target && !target->is_direct()) target->remote->await(waiting, {});
    }
  }
  await_payloads(waiting);
  is_closed_ = true;
  raise(fault);
}

void Window::attach(Count address, Count size) { attached_memory().attach(address, size); }

void Window::detach(Waiting& waiting, Count address) {
  attached_memory().detach(address);
  await_payloads(waiting);
}

AttachedMemory& Window::attached_memory() {
  if (state_.flavor != Flavor::dynamic)
    fail(ErrorClass::rma_flavor, "{} was not made by MPI_Win_create_dynamic", state_.name());
  return state_.attached;
}

// The origin of a large get has its data before this end knows that. Until then a failed rail may make the
// link read the memory again, so the program must not get it back to free.
void Window::await_payloads(Waiting& waiting) {
  for (const auto& origin : origins_) {
    if (!origin || origin->payloads().open() == 0) continue;
    const Payloads& payloads = origin->payloads();
    waiting.wait_until([&payloads, begun = payloads.begun()] { return payloads.have_ended(begun); },
                       [] { return WaitCause{}; });
  }
}

Window::Target& Window::add_target(int rank) {
  auto target = std::make_unique<Target>();
  target->size = state_.segments[rank].size;
  target->unit = state_.segments[rank].unit;
  target->place = state_.neighbours.place_of(state_.job_rank(rank));
  if (target->place == no_rank) {
    target->remote = std::make_unique<RemoteTarget>(state_, rank);
  } else {
    target->base = state_.base_of(rank);
  }
  targets_[rank] = std::move(target);
  return *targets_[rank];
}

RemoteOrigin& Window::origin_at(int rank) {
  if (!origins_[rank]) origins_[rank] = std::make_unique<RemoteOrigin>(state_, rank, lock_holders_);
  return *origins_[rank];
}

int Window::rank_of(const Peer& peer) const { return is_served() ? group().rank_of(peer.id()) : no_rank; }

void Window::requests_arrived(Peer& peer, Frame records) {
  const int rank = rank_of(peer);
  if (rank == no_rank) fail(ErrorClass::intern, "a request is for a window of other ranks");
  if (!is_broken()) origin_at(rank).requests_arrived(records);
}

void Window::replies_arrived(Peer& peer, Frame records) {
  const int rank = rank_of(peer);
  if (rank == no_rank || !targets_[rank] || targets_[rank]->is_direct())
    fail(ErrorClass::intern, "a reply came from a rank that was not asked");
  if (!is_broken()) targets_[rank]->remote->replies_arrived(records);
}

void Window::peer_lost(Peer& peer) noexcept {
  const int rank = rank_of(peer);
  if (rank == no_rank) return;
  if (origins_[rank]) origins_[rank]->peer_lost();
  if (targets_[rank] && !targets_[rank]->is_direct()) targets_[rank]->remote->peer_lost();
}

void Window::break_off(const Fault& death) noexcept {
  state_.breakage = Fault(death.error_class(), [&] {
    return fmt::format("{} can only be freed, since it has lost a rank: {}", state_.name(), death.message());
  });
  // The calls that never wait look at these two in any case.
  is_closed_ = true;
  calls_until_progress_ = 1;
  for (const auto& origin : origins_) {
    if (origin) origin->break_off();
  }
  for (const auto& target : targets_) {
    if (target && !target->is_direct()) target->remote->break_off();
  }
}

BlockingCollectives Window::collectives(Waiting& waiting) const {
  return {state_.protocol.collectives(), waiting, *state_.comm, on_failure};
}

Fault Window::await_all(Waiting& waiting, std::span<const Expected> expected) {
  Fault first;
  for (const auto& [target, mark] : expected) {
    target->await(waiting, mark);
    if (Fault fault = target->take_fault(); !first) first = std::move(fault);
    if (target->is_idle()) target->ListHook<BusyTargets>::unlink();
  }
  return first;
}

Fault Window::settle_busy_targets(Waiting& waiting, Completion completion) {
  if (busy_targets_.empty()) return {};
  std::vector<Expected> expected;
  for (RemoteTarget& target : busy_targets_)
    expected.push_back({&target, completion == Completion::remote ? target.flush() : target.flush_locally()});
  return await_all(waiting, expected);
}

void Window::raise(const Fault& fault) {
  if (fault) throw Error(fault.error_class(), std::string(fault.message()));
}

void Window::progress(Waiting& waiting) {
  calls_until_progress_ = state_.engine().is_serving() ? calls_per_service : calls_per_progress;
  waiting.poll();
  if (!is_broken()) return;
  calls_until_progress_ = 1;
  raise(state_.breakage);
}

void Window::refuse_open_access(std::string_view action) const {
  if (is_closed_) refuse_call(action, "MPI_Win_free has failed, after the other ranks had freed it");
  if (is_all_locked_)
    refuse_call(action, "the epoch of MPI_Win_lock_all is open; call MPI_Win_unlock_all first");
  if (locks_ != 0) refuse_call(action, "an epoch of MPI_Win_lock is open; call MPI_Win_unlock first");
  if (started_) refuse_call(action, "the epoch of MPI_Win_start is open; call MPI_Win_complete first");
  if (fence_epoch_ == FenceEpoch::used)
    refuse_call(action, "operations were issued after MPI_Win_fence; call that again to complete them");
}

void Window::end_fence_epoch(std::string_view action) {
  if (posted_) refuse_call(action, "the epoch of MPI_Win_post is open; call MPI_Win_wait first");
  fence_epoch_ = FenceEpoch::closed;
  refuse_open_access(action);
}

void Window::refuse_call(std::string_view action, std::string_view reason) const {
  raise(state_.breakage);
  fail(ErrorClass::rma_sync, "rank {} of {} cannot {}: {}", state_.comm->rank(), state_.name(), action,
       reason);
}

void Window::refuse_rank(int rank, const char* argument) const {
  fail(ErrorClass::rank, "{} is {}, but {} has the ranks 0 to {}", argument, rank, state_.name(),
       group().size() - 1);
}

}  // namespace plait::rma
