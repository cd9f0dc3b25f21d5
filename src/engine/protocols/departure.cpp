#include "engine/protocols/departure.hpp"

#include <algorithm>

namespace plait {

bool has_traffic(const EngineCore& engine, const Domain& domain) {
  bool has_any = false;
  engine.for_each_open_request([&](const Request& request) { has_any |= domain.has(request.peer); });
  engine.for_each_message(
      [&](const Message& message) { has_any |= message.is_claimed && domain.has(message.peer); });
  return has_any;
}

DepartureProtocol::DepartureProtocol(EngineCore& engine) : Protocol(engine) {
  handle<&DepartureProtocol::ready_arrived>();
  handle<&DepartureProtocol::leave_arrived>();
}

DepartureProtocol::~DepartureProtocol() = default;

void DepartureProtocol::adopt(Domain& domain) { departures_.emplace_back(*this, domain); }

void DepartureProtocol::leave_all() noexcept {
  for (Departure& departure : departures_) departure.begin(false);
}

bool DepartureProtocol::is_leaving_any() const {
  return std::ranges::any_of(departures_, &Departure::is_under_way);
}

DepartureProtocol::Departure& DepartureProtocol::departure_of(const Peer& peer) {
  for (Departure& departure : departures_) {
    if (departure.domain.has(peer.id())) return departure;
  }
  fail(ErrorClass::intern, "a rank of this job wants to leave it");
}

void DepartureProtocol::ready_arrived(Peer& peer, const ReadyToLeaveFrame& /*frame*/, Frame /*payload*/) {
  departure_of(peer).note_ready(peer.target().rank);
}

void DepartureProtocol::leave_arrived(Peer& peer, const LeaveFrame& /*frame*/, Frame /*payload*/) {
  departure_of(peer).release();
}

void DepartureProtocol::peer_lost(Peer& peer) noexcept {
  for (Departure& departure : departures_) {
    if (departure.domain.has(peer.id())) departure.note_loss();
  }
}

DepartureProtocol::Departure::Departure(DepartureProtocol& protocol, Domain& of_domain)
    : domain(of_domain), protocol_(protocol), engine_(protocol.engine_), is_ready_(domain.book.size()) {
  domain.on_last_user = [this] { begin(true); };
}

DepartureProtocol::Departure::~Departure() { domain.on_last_user = nullptr; }

void DepartureProtocol::Departure::begin(bool awaits_traffic) noexcept {
  if (stage_ <= Stage::draining) go_on(awaits_traffic ? Stage::draining : Stage::gathering);
}

void DepartureProtocol::Departure::note_ready(int rank) noexcept {
  is_ready_[rank] = true;
  if (stage_ == Stage::gathering) go_on(stage_);
  if (stage_ == Stage::releasing) reach(rank)->send_control(LeaveFrame{});
}

void DepartureProtocol::Departure::release() noexcept {
  if (stage_ != Stage::gathering) return;
  for (int rank = 0; rank < domain.book.size(); ++rank) {
    if (is_ready_[rank]) reach(rank)->send_control(LeaveFrame{});
  }
  go_on(Stage::releasing);
}

void DepartureProtocol::Departure::note_loss() noexcept {
  if (stage_ == Stage::gathering) go_on(stage_);
}

void DepartureProtocol::Departure::go_on(Stage stage) noexcept {
  stage_ = stage;
  domain.is_leaving = stage >= Stage::gathering;
  if (!std::exchange(is_working_, true)) engine_.begin_background_work();
  engine_.watch(*this);
}

bool DepartureProtocol::Departure::is_ready() {
  if (stage_ == Stage::draining) return !has_traffic(engine_, domain);
  if (stage_ == Stage::releasing) return has_told_those_below();
  return stage_ != Stage::closing || engine_.shut_down(domain);
}

void DepartureProtocol::Departure::resume() {
  if (std::exchange(is_working_, false)) engine_.end_background_work();
  if (stage_ == Stage::draining) return go_on(Stage::gathering);
  if (stage_ == Stage::gathering) return gather();
  if (stage_ == Stage::releasing) {
    engine_.close_links(domain);
    return go_on(Stage::closing);
  }
  stage_ = Stage::over;
  for (Carrier* carrier : domain.carriers) engine_.stop_polling(*carrier);
  if (domain.users != 0) return;  // it goes with the engine
  EngineCore& engine = engine_;
  Domain& ended = domain;
  protocol_.departures_.remove_if([this](const Departure& departure) { return &departure == this; });
  engine.remove(ended);
}

// One that has no rail has heard, and hung up. Else it finds this rank lost, which comes to the same.
bool DepartureProtocol::Departure::has_told_those_below() const {
  return std::ranges::none_of(engine_.peers().known(), [this](const Peer* peer) {
    const bool is_below = domain.has(peer->id()) && is_ready_[peer->target().rank];
    return is_below && peer->frame_rail() != nullptr && peer->has_work();
  });
}

void DepartureProtocol::Departure::gather() noexcept {
  const int own = domain.book.rank();
  const int above = rank_above();
  const bool has_own_subtree = await_those_below(own);
  // The root stands in for rank 0.
  const bool has_orphans = above != own || own == 0 || await_those_below(0);
  if (!has_own_subtree || !has_orphans) return;
  if (above == own) return release();
  Peer* peer = reach(above);
  if (peer != nullptr && std::exchange(reported_to_, above) != above) peer->send_control(ReadyToLeaveFrame{});
}

// Returns whether the nearest live ranks below that one are ready. A link to each shows if it is lost.
bool DepartureProtocol::Departure::await_those_below(int rank) noexcept {
  bool are_ready = true;
  for (int distance = 1; (rank & distance) == 0 && rank + distance < domain.book.size(); distance *= 2) {
    const int child = rank + distance;
    if (is_ready_[child] || child == domain.book.rank()) continue;
    reach(child);
    are_ready &= is_lost(child) && await_those_below(child);
  }
  return are_ready;
}

// The nearest live ancestor, or else the lowest live rank, which may be this one.
int DepartureProtocol::Departure::rank_above() const {
  for (int rank = domain.book.rank(); rank != 0;) {
    rank &= rank - 1;
    if (!is_lost(rank)) return rank;
  }
  int rank = 0;
  while (is_lost(rank)) ++rank;
  return rank;
}

bool DepartureProtocol::Departure::is_lost(int rank) const {
  const Peer* peer = rank != domain.book.rank() ? engine_.peers().find(domain.peer_of(rank)) : nullptr;
  return peer != nullptr && peer->is_lost();
}

// Null if there is no memory for a new peer, which is then lost.
Peer* DepartureProtocol::Departure::reach(int rank) noexcept {
  try {
    return &engine_.peers().reach(domain.peer_of(rank));
  } catch (const std::bad_alloc&) {
    engine_.peers().give_up_for_want_of_memory(domain.peer_of(rank));
    return nullptr;
  }
}

}  // namespace plait
