// Which rails lead to a peer: connecting, falling back to the next transport, losing and regaining rails.
#include <algorithm>
#include <utility>

#include "engine/death_watch.hpp"
#include "engine/link/peer_link.hpp"

namespace plait {
namespace {

using namespace std::chrono_literals;

// Changing rails resends frames, so a small gain is not worth it. Idle rails of different speeds have nearly
// the same latency, so a rail that is known to be much faster wins unless it is much farther too.
bool is_clearly_better(const RailState& rail, const RailState& other) {
  if (rail.known.is_trusted != other.known.is_trusted) return rail.known.is_trusted;
  if (rail.carrier.preference != other.carrier.preference)
    return rail.carrier.preference < other.carrier.preference;
  const Duration latency = rail.known.latency;
  const Duration other_latency = other.known.latency;
  // An estimate may flatter a rail, so it can only count against it.
  const double speedup =
      rail.known.is_measured && other.known.rate > 0 ? rail.known.rate / other.known.rate : 1;
  if (latency > 2 * other_latency + 20us || other_latency > 2 * latency + 20us)
    return latency < other_latency;
  return speedup > 2 || (speedup > 0.8 && latency * 4 < other_latency * 3);
}

// Empty unless the rail's failures are worth a warning of their own by now.
std::string_view likely_cause_of_failures(const RailState& rail) {
  const int failures = rail.path.health.failures_in_a_row();
  if (rail.probing.is_probation() && failures >= 2) {
    return "It connects and then carries no large packet, so the MTU probably differs along the path. "
           "Compare "
           "`ip link` on both hosts and the switches";
  }
  return failures >= 3 ? "Look for a loose cable, a flapping port, a firewall or a wrong MTU" : "";
}

}  // namespace

void PeerLink::connect() {
  if (!try_next_carrier()) lose_contact("no transport runs at both ends and leads there");
}

bool PeerLink::try_next_carrier() {
  for (; carriers_tried_ < target_.carriers.size(); ++carriers_tried_) {
    const Carrier& next = *target_.carriers[carriers_tried_];
    if (!next.leads_to(target_.book, target_.rank)) continue;
    ++carriers_tried_;
    is_connecting_ = true;
    next.transport->connect(target_.rank);
    return true;
  }
  return false;
}

void PeerLink::rail_up(const Carrier& carrier, Rail& rail) {
  if (state_of(rail) == nullptr) {
    const std::string_view host = target_.book.host_key(target_.book.host_of(target_.rank));
    Path& path = context_.host.path(host, carrier.name, rail.traits().name, target_.paths);
    DeviceLoad& load = context_.host.load_of(carrier.name, rail.traits().device);
    rail.engine_state = &rails_.emplace_back(rail, *this, carrier, path, load);
  }
  RailState& state = *state_of(rail);
  if (is_lost()) {
    state.owes_goodbye = !context_.is_shutting_down;
    return activate();
  }
  state.up = true;
  state.up_since = now();
  if (!connect_time_) connect_time_ = state.up_since - first_used_;
  context_.has_rails_that_can_fail |= rail.traits().can_fail;
  // If the peer made this connection, it has tried the better transports already.
  carriers_tried_ =
      std::max(carriers_tried_, std::min<std::size_t>(carrier.preference + 1, target_.carriers.size()));
  if (&latest_carrier() == &carrier) is_connecting_ = false;
  state.path.note_latency(rail.traits().latency);
  attempt([&] { choose_frame_rail(); });
}

void PeerLink::rail_down(RailState& rail, std::string_view cause) noexcept {
  rail.owes_goodbye = false;
  if (!std::exchange(rail.up, false)) return;
  receiver_.rail_lost(rail);
  channel_.rail_lost(rail);
  attempt([&] {
    sender_.recall_chunks(rail);
    choose_frame_rail();
    if (!cause.empty() && !may_hang_up_) fail_over(rail, cause);
    // The peer has left the domain. If the one that should release this rank has died, it must not wait
    // there.
    if (cause.empty() && target_.is_leaving && frame_rail() == nullptr) lose_contact("it has left");
  });
  prober_.stop_probing(rail);
}

void PeerLink::fail_over(RailState& rail, std::string_view cause) {
  ++rail.failures;
  last_rail_failure_ = fmt::format("{} rail {}: {}", rail.carrier.name, rail.rail.traits().name, cause);
  if (!rail.rail.traits().can_fail && !rail.carrier.is_broken && may_be_absent()) return note_absence();
  // No copy was kept of what it may have lost.
  if (!rail.rail.traits().can_fail && (rail.bytes_sent + rail.bytes_received != 0 || target_.is_leaving))
    return lose_contact(last_rail_failure_);

  if (rail.rail.traits().can_fail && rail.path.health.note_failure(rail.up_since, now())) {
    rail.path.rate.forget();
    rail.path.latency = Duration();
    context_.host.note_change();
  }
  std::string outlook = "going on over the other rails";
  if (frame_rail() == nullptr) {
    begin_outage();
    outlook = try_next_carrier()
                  ? fmt::format("falling back to {}", latest_carrier().name)
                  : fmt::format("no rail is left; retrying for {:g} s", to_seconds(patience()));
  } else if (&frame_rail()->carrier != &rail.carrier) {
    outlook = fmt::format("falling back to {}", frame_rail()->carrier.name);
  }
  // Both hosts see the failure; one speaks.
  const auto place_of = [&](int rank) { return std::pair(target_.book.host_of(rank), rank); };
  if (place_of(target_.book.rank()) < place_of(target_.rank) && !target_.is_leaving)
    unless_out_of_memory([&] { warn_of_failure(rail, cause, outlook); });
}

void PeerLink::warn_of_failure(const RailState& rail, std::string_view cause, std::string_view outlook) {
  const RailTraits& traits = rail.rail.traits();
  const std::string topic = fmt::format("{} {}", rail.carrier.name, traits.device);
  const std::string name =
      fmt::format("the {} rail {} to {} on {}", rail.carrier.name, traits.name, title(), host_name());
  context_.warn_about(id(), fmt::format("{} {}", topic, outage_.is_on()),
                      fmt::format("lost {} ({}); {}", name, cause, outlook));

  const std::string_view likely_cause = likely_cause_of_failures(rail);
  if (likely_cause.empty() || rail.path.was_explained.exchange(true)) return;
  context_.warn_about(id(), topic,
                      fmt::format("{} keeps failing, and is held down for longer each time while another "
                                  "works. {}",
                                  name, likely_cause));
}

void PeerLink::unreachable(const Carrier& carrier, std::string_view cause) {
  connect_failures_ += fmt::format("\n  {}: {}", carrier.name, cause);
  if (carriers_tried_ == 0 || &latest_carrier() != &carrier) return;
  is_connecting_ = false;
  if (frame_rail() != nullptr) return;
  if (try_next_carrier()) {
    if (target_.is_leaving) return;
    context_.warn_about(id(), carrier.name,
                        fmt::format("{} cannot reach {} on {} ({}); falling back to {}", carrier.name,
                                    title(), host_name(), cause, latest_carrier().name));
  } else if (may_be_absent() && cause.find(errno_text(ECONNREFUSED)) != cause.npos) {
    note_absence();  // transports give their causes only as text
  } else if (!outage_.is_on()) {
    lose_contact("every transport failed");
  }
}

// The joining of two groups may fail on some ranks alone, and those end their transports. mpirun would never
// speak of them.
bool PeerLink::may_be_absent() const {
  return id() >= context_.job.size() && bytes_received() == 0 && context_.awaits_verdict_on(id());
}

void PeerLink::note_absence() {
  fail_with({ErrorClass::process_failed, [&] {
               return fmt::format("{} on {} has died, or the call that joined the jobs has failed there",
                                  title(), host_name());
             }});
}

void PeerLink::drop_carrier(const Carrier& carrier, std::string_view cause) noexcept {
  for (RailState& rail : rails_) {
    if (&rail.carrier != &carrier) continue;
    if (rail.up) rail.rail.close();
    rail_down(rail, cause);
  }
  if (is_connecting_ && &latest_carrier() == &carrier) attempt([&] { unreachable(carrier, cause); });
}

void PeerLink::trust_again(RailState& rail, std::uint32_t failures) {
  rail.path.health.note_recovery(failures);
  rail.trial = {};
  context_.host.note_change();
  choose_frame_rail();
}

void PeerLink::look_at_paths() {
  for (RailState& rail : rails_) rail.look_at_path();
}

void PeerLink::choose_frame_rail() {
  version_seen_ = context_.host.version();
  look_at_paths();
  RailState* best = quickest_rail_ != nullptr && quickest_rail_->up ? quickest_rail_ : nullptr;
  for (RailState& rail : rails_) {
    if (!rail.known.is_trusted) prober_.note_suspect();
    if (rail.up && !rail.carrier.is_broken && channel_.can_use(rail) &&
        (best == nullptr || is_clearly_better(rail, *best)))
      best = &rail;
  }
  quickest_rail_ = best;
  if (balancer_.rail() != nullptr && !can_stand_in(*balancer_.rail())) balancer_.leave();
  if (balancer_.rail() != nullptr) best = balancer_.rail();
  if (best != frame_rail()) channel_.use(best);
  if (best != nullptr && outage_.is_on() && !is_lost()) {
    outage_.end();
    ListHook<TroubledLinks>::unlink();
  }
  activate();
}

// For the quickest rail.
bool PeerLink::can_stand_in(const RailState& rail) const {
  return quickest_rail_ != nullptr && rail.up && rail.known.is_trusted && rail.rail.traits().can_fail &&
         &rail.carrier == &quickest_rail_->carrier;
}

// Chunks take the rails that are as good as the one for frames.
bool PeerLink::is_chunk_rail(const RailState& rail) const {
  const RailState& leader = *frame_rail();
  const bool is_fit = rail.known.is_trusted || &rail == &leader;
  return rail.up && is_fit && rail.carries_chunks() && rail.carrier.preference == leader.carrier.preference;
}

void PeerLink::begin_outage() {
  if (outage_.is_on()) return;
  const bool has_traffic = channel_.awaits_acknowledgment() || sender_.has_ranges();
  outage_.begin(now(), has_traffic ? std::optional(channel_.frames_delivered()) : std::nullopt);
  context_.troubled.push_back(*this);
}

Duration PeerLink::patience() const {
  return context_.awaits_verdict_on(id()) ? context_.deaths->patience_with(id())
                                          : context_.job.settings().reconnect_timeout;
}

void PeerLink::check_outage() {
  const auto awaits_answer = [&](const Carrier* carrier) {
    return !carrier->is_broken && carrier->transport->awaits_answer(target_.rank);
  };
  if (std::ranges::any_of(target_.carriers, awaits_answer)) {
    outage_.excuse(now());
  } else {
    outage_.count(now());
  }
  // A fallback that is still connecting has its own time limit, and may be waiting for a peer that computes.
  const Duration timeout = patience();
  if (is_connecting_ || outage_.length() < timeout) return;
  if (context_.awaits_verdict_on(id())) {
    const std::string cause = fmt::format("no rail has worked for {:.0f} s\n  {}",
                                          to_seconds(outage_.length()), last_rail_failure_);
    return context_.deaths->doubt(id(), Duration(), loss_of_contact(cause));
  }
  lose_contact(fmt::format("no working rail came back within {:g} s (PLAIT_RECONNECT_TIMEOUT)\n  {}",
                           to_seconds(timeout), last_rail_failure_));
}

// Where mpirun is the judge, the link waits as for a lost rail. One that still has a rail was given up by the
// peer, which is about to end itself.
void PeerLink::lose_contact(std::string_view cause) {
  if (!context_.awaits_verdict_on(id())) return fail_with(loss_of_contact(cause));
  if (frame_rail() == nullptr) return begin_outage();
  context_.deaths->doubt(id(), patience(), loss_of_contact(cause));
}

Fault PeerLink::loss_of_contact(std::string_view cause) const {
  return Fault(ErrorClass::other, [&] {
    return fmt::format("cannot reach {} on {} from {}: {}{}", title(), host_name(),
                       target_.book.host_name(target_.book.rank()), cause, connect_failures_);
  });
}

}  // namespace plait
