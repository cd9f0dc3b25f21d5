#include "collectives/consensus.hpp"

#include "collectives/survivor_tree.hpp"

namespace plait::coll {
namespace {

constexpr std::size_t failures_per_frame =
    (least_max_frame - sizeof(ConsensusFrame)) / sizeof(Tally::Failure);

Group survivors_of(const Group& group, const Members& members, const Tally& outcome) {
  std::vector<int> ranks;
  for (int rank = 0; rank < group.size(); ++rank) {
    if (outcome.find(members.place_of(group.job_rank(rank))) == nullptr) ranks.push_back(rank);
  }
  return group.include(ranks);
}

}  // namespace

int Agreement::flag() const {
  const int own_side = members.side_of(members.own_place());
  return outcome->flags[is_inter ? 1 - own_side : own_side];
}

Fault Agreement::unacknowledged_failure(const EngineCore& engine) const {
  const auto first = std::ranges::find(outcome->failures, 0, &Tally::Failure::is_acknowledged);
  if (first == outcome->failures.end()) return {};
  const Fault* failure = engine.failures().failure_of(members.peer_at(first->place));
  return {ErrorClass::process_failed, [&] {
            return fmt::format("not every rank has acknowledged a failure with MPIX_Comm_ack_failed: {}",
                               failure != nullptr ? failure->message() : "another rank has lost this one");
          }};
}

CommRef Agreement::shrink(const Comm& comm, Communicators& communicators) const {
  if (outcome->find(members.own_place()) != nullptr)
    fail(ErrorClass::process_failed,
         "another rank has lost its way to this one, so the others go on without it");
  if (outcome->new_context == 0)
    fail("the lowest rank that is left has led the making of as many communicators as it can; reuse them");
  const Group remote = comm.is_inter() ? survivors_of(comm.peers(), members, *outcome) : Group();
  if (comm.is_inter() && remote.size() == 0) return {};
  CommRef made =
      communicators.make(survivors_of(comm.group(), members, *outcome), comm.is_inter() ? &remote : nullptr);
  made->set_context(outcome->new_context);
  return made;
}

Consensus::Consensus(EngineCore& engine, Communicators& communicators, const Acknowledgments& acknowledgments)
    : Protocol(engine), communicators_(communicators), acknowledgments_(acknowledgments) {
  handle<&Consensus::frame_arrived>();
}

std::shared_ptr<const Agreement> Consensus::begin(const Comm& comm, int flag, bool makes_context) {
  const Members members(comm);
  auto call = std::make_shared<Agreement>(Agreement{members, comm.is_inter(), makes_context});
  Tally vote;
  vote.flags[members.side_of(members.own_place())] = flag;
  int acknowledged = acknowledgments_.count_in(comm);
  for (const int place : members.failed_places(engine_.failures()))
    vote.failures.push_back({place, acknowledged-- > 0 ? 1 : 0});

  Ledger& ledger = ledgers_[comm.context()];
  ledger.domain = &comm.domain();
  Round& round = ledger.rounds[ledger.begun];
  if (round.sum) vote.add(*round.sum);
  undecided_.insert(comm.context());
  round.sum = std::move(vote);
  round.call = call;
  ++ledger.begun;
  engine_.begin_background_work();
  resume();
  return call;
}

void Consensus::retire(Context comm) noexcept {
  const auto ledger = ledgers_.find(comm);
  if (ledger == ledgers_.end()) return;
  ledger->second.is_retired = true;
  release(comm);
}

// --- Frames

void Consensus::send(int peer, Kind kind, Context comm, std::uint64_t number, const Tally& tally) {
  const ConsensusFrame frame{.kind = kind,
                             .failures = std::uint32_t(tally.failures.size()),
                             .comm = comm,
                             .number = number,
                             .flags = tally.flags,
                             .new_context = tally.new_context};
  Peer& to = engine_.peers().reach(peer);
  std::span rest(tally.failures);
  do {
    const std::span piece = rest.first(std::min(rest.size(), failures_per_frame));
    to.send_control(frame, std::as_bytes(piece));
    rest = rest.subspan(piece.size());
  } while (!rest.empty());
}

void Consensus::frame_arrived(Peer& from, const ConsensusFrame& frame, Frame failures) {
  if (engine_.failures().failure_of(from.id()) != nullptr) return;
  Tally tally{frame.flags, frame.new_context, {}};
  if (frame.failures != 0) {
    std::vector<Tally::Failure>& list = pieces_[from.id()];
    for (; !failures.empty(); failures = failures.subspan(sizeof(Tally::Failure)))
      list.push_back(read_header<Tally::Failure>(failures));
    if (list.size() < frame.failures) return;
    tally.failures = std::move(pieces_.extract(from.id()).mapped());
  }
  take(from.id(), frame, std::move(tally));
}

void Consensus::take(int from, const ConsensusFrame& frame, Tally tally) {
  const bool asks = frame.kind == Kind::vote || frame.kind == Kind::question;
  if (!asks && !ledgers_.contains(frame.comm)) return;
  Ledger& ledger = ledgers_[frame.comm];
  ledger.domain = &engine_.peers().domain_of(from);
  if (frame.kind == Kind::forget) return forget(frame.comm);
  if (frame.kind == Kind::release) {
    ledger.released.insert(from);
    return release(frame.comm);
  }
  if (frame.number < ledger.decided) {
    if (asks && frame.number + 1 == ledger.decided && from != ledger.teller &&
        ledger.told.insert(from).second)
      send(from, Kind::outcome, frame.comm, frame.number, ledger.outcome);
    return;
  }

  Round& round = ledger.rounds[frame.number];
  engine_.watch(*this);
  if (!asks) {
    if (!round.call || round.outcome) return;
    if (frame.kind != Kind::outcome || !std::ranges::all_of(tally.failures, [&](auto each) {
          return round.call->members.has_place(each.place);
        }))
      fail(ErrorClass::intern, "the outcome of an agreement makes no sense");
    round.outcome = std::move(tally);
    round.teller = from;
    return;
  }
  round.askers.insert(from);
  for (const Tally::Failure& failure : tally.failures) round.suspects.insert(failure.place);
  if (frame.kind == Kind::question) return;
  round.sum ? round.sum->add(tally) : void(round.sum = std::move(tally));
  round.voters.insert(from);
}

// --- Deciding

// Each step may be repeated, so what finds no memory is left for the next progress.
void Consensus::resume() {
  try {
    for (auto next = undecided_.begin(); next != undecided_.end();) {
      const Context comm = *next;
      Ledger& ledger = ledgers_.at(comm);
      while (ledger.decided < ledger.begun &&
             try_to_decide(comm, ledger.decided, ledger.rounds.at(ledger.decided)))
        conclude(comm, ledger, ledger.rounds.at(ledger.decided));
      next = ledger.decided < ledger.begun ? std::next(next) : undecided_.erase(next);
      release(comm);
    }
  } catch (const std::bad_alloc&) {
    engine_.watch(*this);
  }
}

// Frames carry the failures that their sender knows of, and it sends again when it learns of more. So two
// members that wait for each other come to see one tree, even if only one of them has lost a link.
bool Consensus::try_to_decide(Context comm, std::uint64_t number, Round& round) {
  if (round.outcome) return true;
  Agreement& call = *round.call;
  const Members& members = call.members;
  for (const int place : round.suspects) {
    if (members.has_place(place)) engine_.failures().believe_failed(members.peer_at(place));
  }
  Tally& sum = *round.sum;
  std::erase_if(sum.failures, [&](Tally::Failure each) { return !members.has_place(each.place); });
  const std::vector<int> failed = members.failed_places(engine_.failures());
  for (const int place : failed) sum.note_failure(place);

  const SurvivorTree tree(members.size(), failed);
  call.awaited_peer = no_rank;
  for (const int child : tree.children_of(members.own_place())) {
    if (round.voters.contains(members.peer_at(child))) continue;
    call.awaited_peer = members.peer_at(child);
    if (round.failures_when_asked != failed.size())
      send(call.awaited_peer, Kind::question, comm, number, sum);
  }
  round.failures_when_asked = failed.size();
  if (call.awaited_peer != no_rank) return false;

  if (const int parent = tree.parent_of(members.own_place()); parent != no_rank) {
    call.awaited_peer = members.peer_at(parent);
    if (round.failures_when_voted != failed.size()) send(call.awaited_peer, Kind::vote, comm, number, sum);
    round.failures_when_voted = failed.size();
    return false;
  }
  try {
    if (call.makes_context) sum.new_context = communicators_.new_context();
  } catch (const Error&) {
    sum.new_context = 0;
  }
  round.outcome = sum;
  return true;
}

void Consensus::conclude(Context comm, Ledger& ledger, Round& round) {
  round.askers.erase(round.teller);
  for (const int peer : round.askers) send(peer, Kind::outcome, comm, ledger.decided, *round.outcome);
  for (const Tally::Failure& failure : round.outcome->failures)
    engine_.failures().believe_failed(round.call->members.peer_at(failure.place));
  ledger.outcome = *round.outcome;

  round.call->outcome = std::move(round.outcome);
  ledger.teller = round.teller;
  ledger.told = std::move(round.askers);
  ledger.rounds.erase(ledger.decided++);
  engine_.end_background_work();
}

// --- Forgetting

void Consensus::release(Context comm) noexcept {
  Ledger& ledger = ledgers_.find(comm)->second;
  if (!ledger.is_retired || ledger.decided < ledger.begun ||
      !std::ranges::includes(ledger.released, ledger.told))
    return;
  if (ledger.teller == no_rank) return forget(comm);
  if (!std::exchange(ledger.has_released, true))
    unless_out_of_memory([&] { send(ledger.teller, Kind::release, comm, ledger.decided - 1); });
}

void Consensus::domain_left(const Domain& domain) noexcept {
  std::erase_if(ledgers_, [&](const auto& entry) {
    const auto& [comm, ledger] = entry;
    if (ledger.domain != &domain) return false;
    for (auto number = ledger.decided; number < ledger.begun; ++number) engine_.end_background_work();
    undecided_.erase(comm);
    return true;
  });
}

void Consensus::forget(Context comm) noexcept {
  const auto ledger = ledgers_.find(comm);
  if (!ledger->second.is_retired || undecided_.contains(comm)) return;
  for (const int peer : ledger->second.told) unless_out_of_memory([&] { send(peer, Kind::forget, comm, 0); });
  ledgers_.erase(ledger);
}

}  // namespace plait::coll
