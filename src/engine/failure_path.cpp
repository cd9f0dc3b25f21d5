#include "engine/failure_path.hpp"

#include "engine/death_watch.hpp"
#include "engine/engine_core.hpp"

namespace plait {
namespace {

using namespace std::chrono_literals;

// A transport tries again and again. A shortage that passes within this time, or these
// attempts, fails nothing.
constexpr Duration shortage_grace = 500ms;
constexpr int attempts_of_grace = 8;
// After a longer gap, a shortage is a new one.
constexpr Duration longest_gap_in_shortage = 2s;

// A dead peer sends no more, so this only bounds the time that busy ones can take.
constexpr int most_polls_for_last_words = 64;
// A fault of this rank that the peer's death has caused is followed by the news of that.
constexpr Duration patience_after_own_fault = 3s;

std::uint64_t traffic_of(const Peer& peer) { return peer.bytes_sent() + peer.bytes_received(); }

}  // namespace

void FailurePath::review() noexcept {
  PeerDirectory& peers = engine_.peers();
  if (peers.owes_records()) peers.make_owed_records();
  if (has_declarations_) carry_out_declarations();
  for (PeerLink& link : peers.links.troubled) link.attempt([&] { link.check_outage(); });
  // Ending requests may fail further links, which go to the back of the list.
  const auto first_failed = [&] { return std::ranges::find_if(peers.links.troubled, &PeerLink::is_lost); };
  for (auto link = first_failed(); link != peers.links.troubled.end(); link = first_failed())
    lose(Peer::of(*link));
  if (!std::exchange(has_untold_failures_, false) || links_.is_shutting_down) return;
  for (Protocol& protocol : engine_.protocols().all()) protocol.peers_failed();
}

void FailurePath::look_for_deaths() noexcept {
  if (links_.deaths != nullptr) links_.deaths->look();
}

const Fault* FailurePath::failure_of(int peer) const noexcept {
  const Peer* record = engine_.peers().find(peer);
  return record != nullptr && record->failure().fault ? &record->failure().fault : nullptr;
}

void FailurePath::declare_failed(int peer, const Fault& fault) {
  if (peer == engine_.job().rank() || failure_of(peer) != nullptr) return;
  list_as_failed(engine_.peers().record_of(peer), fault);
  has_declarations_ = true;
}

// A rank of another launcher may only have lost its link. Then mpirun's news never comes.
void FailurePath::believe_failed(int peer) {
  if (peer == engine_.job().rank() || failure_of(peer) != nullptr) return;
  look_for_deaths();
  if (failure_of(peer) != nullptr) return;
  const Fault fault(ErrorClass::process_failed, [&] {
    return fmt::format("{} on {} has failed, as another rank reports", engine_.peers().title_of(peer),
                       engine_.peers().host_name(peer));
  });
  declare_failed(peer, fault);
  if (links_.awaits_verdict_on(peer) && !engine_.peers().find(peer)->may_be_absent())
    links_.deaths->doubt(peer, links_.deaths->patience_with(peer), fault);
}

void FailurePath::tell_again() noexcept {
  has_untold_failures_ = true;
  engine_.note_failure();
}

void FailurePath::list_as_failed(Peer& peer, const Fault& fault) noexcept {
  FailedPeer& entry = peer.failure();
  if (entry.fault) return;
  entry.peer = peer.id();
  entry.fault = fault;
  failed_.push_back(entry);
  tell_again();
}

void FailurePath::carry_out_declarations() noexcept {
  for (int polls = 0; polls < most_polls_for_last_words && engine_.poll_transports();) ++polls;
  has_declarations_ = false;
  for (const FailedPeer& failed : failed_) engine_.peers().find(failed.peer)->fail_with(failed.fault);
}

void FailurePath::lose(Peer& peer) noexcept {
  peer.close();
  if (engine_.peers().links.is_shutting_down) return;
  engine_.note_failure();
  if (!peer.target().is_leaving) {
    if (!links_.awaits_verdict_on(peer.id())) {
      unless_out_of_memory([&] { engine_.job().peer_lost(peer.id(), peer.loss()); });
      list_as_failed(peer, peer.loss());
    } else if (peer.loss().error_class() == ErrorClass::process_failed) {
      list_as_failed(peer, peer.loss());
    } else if (!peer.failure().fault) {
      links_.deaths->doubt(peer.id(), patience_after_own_fault, peer.loss());
    }
    has_lost_peers_ = true;
    engine_.begin_screening();
  }
  engine_.for_each_open_request([&](Request& request) {
    if (request.peer == peer.id()) engine_.fail(request, peer.loss());
  });
  fail_hopeless_requests(shortages_);
  for (Protocol& protocol : engine_.protocols().all()) protocol.peer_lost(peer);
}

const Fault* FailurePath::obstacle(int peer, Context context, unsigned shortages_before) const noexcept {
  const bool has_met_shortage = shortages_ != shortages_before;
  if (peer == any_source) {
    const auto lost = has_lost_peers_ && !survives_deaths() ? engine_.job().loss_that_ends_wildcards(context)
                                                            : std::nullopt;
    if (lost) return &engine_.peers().find(*lost)->loss();
    return has_met_shortage ? &shortage_ : nullptr;
  }
  const Peer* record = engine_.peers().find(peer);
  if (record != nullptr && record->is_lost()) return &record->loss();
  if (!has_met_shortage || peer == engine_.job().rank()) return nullptr;
  // A transport cannot tell whose connection it has failed to accept.
  return record == nullptr || record->bytes_received() == 0 ? &shortage_ : nullptr;
}

void FailurePath::fail_hopeless_requests(unsigned shortages_before) noexcept {
  engine_.for_each_open_request([&](Request& request) {
    if (request.stage == RequestStage::posted) {
      if (const Fault* fault = obstacle(request.peer, request.envelope().context, shortages_before))
        engine_.fail(request, *fault);
    } else if (request.stage == RequestStage::queued && shortages_ != shortages_before) {
      // Nobody would learn that a send has failed whose request is released, so that one waits on.
      if (engine_.peers().find(request.peer)->bytes_sent() == 0 && !request.orphaned)
        engine_.fail(request, shortage_);
    }
  });
}

void FailurePath::transport_threw(Carrier& carrier) noexcept {
  try {
    throw;
  } catch (const Shortage&) {
    note_shortage(Fault::of_current_exception());
  } catch (...) {
    retire(carrier, Fault::of_current_exception());
  }
}

void FailurePath::note_shortage(const Fault& shortage) noexcept {
  const Instant now = engine_.job().now();
  if (!latest_shortage_ || now - *latest_shortage_ > longest_gap_in_shortage) {
    short_since_ = now;
    failed_attempts_ = 0;
    traffic_noted_at_ = {};
  }
  latest_shortage_ = now;
  if (++failed_attempts_ < attempts_of_grace || now - short_since_ < shortage_grace) return;

  short_since_ = now;
  failed_attempts_ = 0;
  shortage_ = shortage;
  engine_.note_failure();
  unless_out_of_memory([&] {
    engine_.peers().links.warn_once("shortage",
                                    fmt::format("a connection has to wait: {}", shortage.message()));
  });
  fail_hopeless_requests(shortages_++);
  give_up_stuck_peers(now);
}

// A matched message cannot be taken back, so one that needs a further connection waits as for a lost rail.
void FailurePath::give_up_stuck_peers(Instant now) noexcept {
  const bool has_notes = traffic_noted_at_ != Instant();
  if (has_notes && now - traffic_noted_at_ < engine_.job().settings().reconnect_timeout) return;
  engine_.for_each_open_request([&](Request& request) {
    if (!has_notes || (request.stage != RequestStage::sending && request.stage != RequestStage::receiving))
      return;
    Peer& peer = *engine_.peers().find(request.peer);
    if (traffic_of(peer) == peer.traffic_at_shortage) peer.give_up(shortage_);
  });
  for (Peer* peer : engine_.peers().known()) peer->traffic_at_shortage = traffic_of(*peer);
  traffic_noted_at_ = now;
}

void FailurePath::retire(Carrier& carrier, const Fault& cause) noexcept {
  engine_.stop_polling(carrier);
  unless_out_of_memory([&] {
    const bool is_cut_off = engine_.peers().depends_on(carrier);
    const Fault news(cause.error_class(), [&] {
      return fmt::format("the {} transport has failed, and {}: {}", carrier.name,
                         is_cut_off ? "no other leads to every rank" : "is used no more", cause.message());
    });
    is_cut_off ? engine_.job().cut_off(news) : engine_.job().warn(news.message());
  });
  for (Peer* peer : engine_.peers().known()) peer->drop_carrier(carrier, cause.message());
}

}  // namespace plait
