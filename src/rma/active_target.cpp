// Fences, and post, start, complete and wait.
#include <algorithm>
#include <ranges>

#include "collectives/operations.hpp"
#include "rma/awaited.hpp"
#include "rma/window.hpp"

namespace plait::rma {

const Fault* Window::obstacle_to(int rank, unsigned shortages_before) const {
  if (is_broken()) return &state_.breakage;
  return state_.engine().failures().obstacle(state_.job_rank(rank), 0, shortages_before);
}

// Waits until `done` is true of each rank. The result is the fault, if one of those left is lost.
template <class Ranks, class Done>
Fault Window::await_ranks(Waiting& waiting, const Ranks& all, const Done& done, std::string_view deed) {
  const FailurePath& failures = state_.engine().failures();
  const unsigned shortages = failures.shortages();
  const Fault* obstacle = nullptr;
  std::ranges::subrange ranks(all);
  const auto is_over = [&] {
    while (!ranks.empty() && done(ranks.front())) ranks.advance(1);
    if (!ranks.empty() && (failures.has_news_since(shortages) || is_broken()))
      obstacle = obstacle_to(ranks.front(), shortages);
    return ranks.empty() || obstacle != nullptr;
  };
  waiting.wait_until(is_over, [&] {
    WaitCause cause;
    for (const int rank : ranks) {
      if (!done(rank)) cause.awaited.push_back(awaited_rank(state_, rank, deed));
    }
    return cause;
  });
  return obstacle != nullptr ? *obstacle : Fault();
}

void Window::fence(Waiting& waiting, bool opens_epoch) {
  end_fence_epoch("pass a fence");
  if (opens_epoch) fence_epoch_ = FenceEpoch::possible;
  if (!is_served()) return fence_among_neighbours(waiting);
  if (fences_by_records_) return fence_by_records(waiting);
  const Fault fault = settle_busy_targets(waiting, Completion::remote);
  collectives(waiting).run(coll::barrier);
  raise(fault);
}

// Their places are their ranks.
void Window::fence_among_neighbours(Waiting& waiting) {
  Neighbourhood& neighbours = state_.neighbours;
  neighbours.reach_fence();
  const auto has_reached_fence = [&](int place) { return neighbours.has_reached_fence(place); };
  raise(await_ranks(waiting, std::views::iota(0, neighbours.size()), has_reached_fence,
                    "to reach the fence of"));
}

// Each rank sends every other a record, behind its operations, so the fence takes one trip and not three. A
// rank may leave it before a target has the others' operations. That target holds its next ones back.
void Window::fence_by_records(Waiting& waiting) {
  std::array<int, most_ranks_fenced_by_records> others{};
  std::array<Expected, most_ranks_fenced_by_records> expected{};
  const std::size_t count = group().size() - 1;
  for (std::size_t i = 0; i < count; ++i) {
    others[i] = int(state_.comm->rank() + 1 + i) % group().size();
    origin_at(others[i]);
    expected[i].target = target_at(others[i]).remote.get();
  }
  for (auto& [target, mark] : std::span(expected).first(count)) {
    target->fence();
    mark = target->hand_over();
  }
  const auto has_reached_fence = [this](int rank) { return origins_[rank]->has_reached_fence(); };
  const std::span ranks = std::span(others).first(count);
  const Fault own_fault = await_all(waiting, std::span(expected).first(count));
  raise(await_ranks(waiting, ranks, has_reached_fence, "to reach the fence of"));
  ++state_.fences_passed;
  for (const int rank : ranks) origins_[rank]->proceed();
  raise(own_fault);
}

std::vector<int> Window::ranks_in(const Group& members) const {
  std::vector<int> ranks(members.size());
  for (int member = 0; member < members.size(); ++member) {
    ranks[member] = group().rank_of(members.job_rank(member));
    if (ranks[member] == no_rank)
      fail(ErrorClass::group, "rank {} of group is not a member of {}", member, state_.name());
  }
  return ranks;
}

// A remote origin is not told. Its requests come when they like, and wait here for this call.
void Window::post(const Group& origins) {
  if (is_closed_) refuse_open_access("post");
  if (posted_) refuse_call("post", "the epoch of an earlier MPI_Win_post is open; call MPI_Win_wait first");
  std::vector<int> ranks = ranks_in(origins);
  for (const int rank : ranks) {
    if (state_.neighbours.place_of(state_.job_rank(rank)) == no_rank) origin_at(rank);
  }
  for (const int rank : ranks) {
    const int place = state_.neighbours.place_of(state_.job_rank(rank));
    place != no_rank ? state_.neighbours.post_to(place) : origins_[rank]->post();
  }
  posted_ = std::move(ranks);
  state_.engine().flush();
}

void Window::start(Waiting& waiting, const Group& targets) {
  refuse_open_access("start an epoch");
  std::vector<int> ranks = ranks_in(targets);
  for (const int rank : ranks) target_at(rank);
  const auto can_be_accessed = [this](int rank) {
    return !targets_[rank]->is_direct() || state_.neighbours.has_posted(targets_[rank]->place);
  };
  raise(await_ranks(waiting, ranks, can_be_accessed, "to post to"));
  for (const int rank : ranks) {
    Target& target = *targets_[rank];
    target.epoch = Epoch::start;
    if (target.is_direct()) continue;
    target.remote->await_credit(waiting);
    target.remote->start();
    // The program may load from the target's memory.
    if (state_.flavor == Flavor::shared) target.remote->await(waiting, target.remote->flush());
  }
  started_ = std::move(ranks);
  fence_epoch_ = FenceEpoch::closed;
}

// Only the target of a dynamic window can find an operation to be out of range, so there its answer is
// awaited.
void Window::complete(Waiting& waiting) {
  if (!started_) refuse_call("complete an epoch", "none is open; call MPI_Win_start first");
  std::vector<Expected> expected;
  expected.reserve(is_served() ? started_->size() : 0);
  for (const int rank : *started_) {
    Target& target = *targets_[rank];
    target.epoch = Epoch::none;
    if (target.is_direct()) {
      state_.neighbours.complete_at(target.place);
      continue;
    }
    RemoteTarget& remote = *target.remote;
    remote.complete();
    expected.push_back({&remote, state_.flavor == Flavor::dynamic ? remote.flush() : remote.hand_over()});
    expected.back().mark.needs_sending = true;
  }
  started_.reset();
  raise(await_all(waiting, expected));
  raise(state_.breakage);
}

bool Window::has_completed(int origin) {
  const int place = state_.neighbours.place_of(state_.job_rank(origin));
  return place != no_rank ? state_.neighbours.has_completed(place) : origins_[origin]->has_completed();
}

void Window::wait(Waiting& waiting) {
  if (!posted_) refuse_call("wait for an epoch", "none is open; call MPI_Win_post first");
  const Fault fault = await_ranks(
      waiting, *posted_, [this](int origin) { return has_completed(origin); }, "to complete its epoch on");
  posted_.reset();
  raise(fault);
}

bool Window::test(Waiting& waiting) {
  waiting.poll();
  if (!posted_) refuse_call("test an epoch", "none is open; call MPI_Win_post first");
  const FailurePath& failures = state_.engine().failures();
  for (const int origin : *posted_) {
    if (has_completed(origin)) continue;
    const Fault* loss = obstacle_to(origin, failures.shortages());
    if (loss == nullptr) return false;
    posted_.reset();
    raise(*loss);
  }
  posted_.reset();
  return true;
}

}  // namespace plait::rma
