// When a team asks for a shared area, and how it gets one.

#include "collectives/algorithms.hpp"
#include "comm/hash.hpp"

namespace plait::coll {
namespace {

// An area takes as long to set up as it saves in about this many calls.
std::uint64_t calls_to_pay_for_area(std::size_t bytes) {
  return std::clamp<std::size_t>((std::size_t{2} << 20) / (bytes + 1), 4, 64);
}

// One in `period` numbers, evenly spread, and in step with no loop of the program's.
bool is_drawn(std::uint64_t number, std::uint64_t period) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;  // its fraction, times 2^64
  return number >= period && number * golden_ratio < UINT64_MAX / period;
}

// All ranks know it. Those of windows end in another byte.
std::uint64_t region_key(const Team& team) {
  const Call& call = team.call;
  return hash_with(hash_with(hash_with(hash_with(0, call.context), call.tag), call.number), team.state.number)
         << 8;
}

// One rank's part in the opening of one area. It settles the outcome however the call ends.
class AreaOpening {
 public:
  AreaOpening(const Team& team, AreaSize size)
      : team_(team),
        size_(size),
        pool_(team.call.collectives.areas()),
        offer_{team.job_rank(0), region_key(team)},
        may_have_offer_(team.rank != 0) {}
  AreaOpening(const AreaOpening&) = delete;
  ~AreaOpening() {
    team_.state.lease.settle();
    if (may_have_offer_) pool_.note_unclaimed(offer_);
  }

  // Null unless this rank has joined.
  SharedArea* area() const { return area_; }

  // For the first rank. Gives the size that it has offered.
  AreaSize offer() {
    if (team_.call.failure || !is_admitted()) return AreaSize::none;
    std::unique_ptr<SharedRegion> region;
    attempt([&] {
      const std::vector<int> members = team_.group().job_ranks();
      region = memory().create(offer_.key, SharedArea::bytes_for(team_.size, size_),
                               std::span(members).subspan(1));
    });
    if (region) join(std::move(region));
    return area_ != nullptr ? size_ : AreaSize::none;
  }

  // The rest is for the others.
  void expect_offer(bool is_offered) noexcept {
    may_have_offer_ = is_offered || team_.call.failure;
    if (is_offered) team_.state.lease.await_offer(offer_.owner);
  }

  // False while the offer is on its way. Where the ranks' counts disagree, it may be of another size.
  bool try_to_take_offer(AreaSize offered) noexcept {
    attempt([&] {
      if (!std::exchange(may_have_offer_, false)) return;
      auto region = memory().attach(offer_.owner, offer_.key);
      may_have_offer_ = !region;
      if (region && offered == size_ && is_admitted()) join(std::move(region));
    });
    return !may_have_offer_;
  }

 private:
  SharedMemory& memory() const { return *domain_of(team_.call.engine.peers(), team_.group()).shared_memory; }
  bool is_admitted() const { return pool_.admits(team_.state.lease, size_, team_.size); }

  void join(std::unique_ptr<SharedRegion> region) {
    area_ =
        &team_.state.lease.propose(std::make_unique<SharedArea>(team_, size_, offer_.key, std::move(region)));
  }

  template <class Step>
  void attempt(const Step& step) noexcept {
    try {
      step();
    } catch (...) {
      pool_.note_failure(size_, Fault::of_current_exception());
    }
  }

  const Team& team_;
  AreaSize size_;
  AreaPool& pool_;
  AreaPool::Offer offer_;
  bool may_have_offer_;
  SharedArea* area_ = nullptr;
};

Task offer_area(Team team, AreaOpening& opening) {
  // Constants, since the sends may outlive this frame.
  static constexpr std::array verdicts{AreaSize::none, AreaSize::small, AreaSize::large};
  const AreaSize offered = opening.offer();
  const bool is_offered = offered != AreaSize::none;
  Batch batch;
  for (int rank = 1; rank < team.size; ++rank)
    batch.add(team.send(rank, Buffer::dense(&verdicts[static_cast<std::size_t>(offered)], 1)));
  for (int rank = 1; rank < team.size && is_offered; ++rank) batch.add(team.receive(rank, {}));
  co_await batch;
  if (!is_offered) co_return;
  opening.area()->consensus().settle(team.size);
  opening.area()->wake(everyone);
}

Task await_area(Team team, AreaOpening& opening, AreaSize& offered) {
  Call& call = team.call;
  const FailurePath& failures = call.engine.failures();
  const auto obstacle = [&, shortages = failures.shortages()] {
    return failures.obstacle(team.job_rank(0), call.context, shortages);
  };
  co_await team.receive(0, Buffer::dense(&offered, 1));
  const bool is_offered = offered != AreaSize::none;
  opening.expect_offer(is_offered);
  if (!is_offered) co_return;
  co_await Until(
      call, [&opening, offered] { return opening.try_to_take_offer(offered); }, obstacle);
  co_await team.send(0, {});
  SharedArea* area = opening.area();
  if (area == nullptr) co_return;
  co_await Until(
      call, [area] { return area->consensus().is_settled(area->ranks()); }, obstacle);
}

// The first rank offers a region, and says of what size. Each of the others joins if it can, and answers.
// Then the first rank settles the outcome.
Task open_area(Team team, AreaSize size) {
  const SetupTimer timer(team.call);
  AreaOpening opening(team, size);
  AreaSize offered = AreaSize::none;
  if (team.rank == 0) {
    co_await offer_area(team, opening);
  } else {
    co_await await_area(team, opening, offered);
  }
}

// It depends on no count but the call's number, so ranks agree even after one has missed a call.
AreaSize area_to_ask_for(const Team& team, Collective collective) {
  constexpr std::uint64_t first_calls = 8;
  const Call& call = team.call;
  if (call.number < first_calls && call.form == Form::blocking && call.comm.id() == Communicators::world_id)
    return AreaSize::large;
  const TeamState::Choice& choice = latest_choice(team, collective);
  const bool is_due = is_drawn(call.number, calls_to_pay_for_area(choice.of_call.bytes)) ||
                      call.collectives.selector().is_forced(collective, choice.algorithm);
  return is_due ? choice.area : AreaSize::none;
}

// For a call that is too large for the team's area. A rank that takes it for a small one uses the area, and
// would never meet this one's messages.
Task compare_sizes(Team team, std::size_t bytes) {
  Call& call = team.call;
  SharedArea& area = team.state.lease.area();
  const SharedArea::Step step = area.begin_step(call);
  co_await area.room(call, 0);
  area.open(0);
  area.publish(call, bytes, everyone, true);
  co_await area.agreement(call, step, bytes);
  if (const int rank = area.dissenter(step, bytes); rank != no_rank) {
    area.slot(call, step, rank, 0, bytes);
    call.abort(call.failure);
  }
  area.finish(step);
}

}  // namespace

bool must_seek_area(const Team& team, Collective collective) {
  AreaLease& lease = team.state.lease;
  return lease.note_request(team.call.number) && (area_to_ask_for(team, collective) != AreaSize::none ||
                                                  lease.serves(team.call.number, AreaSize::small));
}

Task seek_area(Team team, Collective collective) {
  const AreaSize size = area_to_ask_for(team, collective);
  if (team.state.lease.serves(team.call.number, AreaSize::small))
    co_await compare_sizes(team, latest_choice(team, collective).of_call.bytes);
  if (size != AreaSize::none) co_await open_area(team, size);
}

}  // namespace plait::coll
