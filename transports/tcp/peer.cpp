#include "transports/tcp/peer.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace plait::tcp {
namespace {

constexpr std::chrono::milliseconds head_start_of_preferred{500};
// A peer that refuses has usually crashed. The launcher knows why, so it gets time to speak first.
constexpr std::chrono::seconds refusal_timeout{2};
// While this rank polls, ticks come more often than this. A longer gap is time in which it tried nothing.
constexpr std::chrono::milliseconds longest_counted_gap{1500};

std::string describe_addresses(const Endpoint& endpoint) {
  std::vector<std::string> parts;
  for (const InterfaceAddress& address : std::span(endpoint.addresses).subspan(1)) {
    parts.push_back(fmt::format("{} {}", address.name, address.ip.text()));
  }
  return parts.empty() ? "no interface" : join(parts, ", ");
}

}  // namespace

Peer::Peer(Context& context, int rank)
    : context_(context), rank_(rank), endpoint_(Endpoint::parse(context.host.address_of(rank))) {
  find_routes(Clock::now());
}

// Asking the routing table takes a socket.
void Peer::find_routes(Instant now) {
  const auto find = [&] {
    if (!endpoint_) return;
    const std::vector<Route> routes = context_.host.is_local(rank_)
                                          ? std::vector{make_route(context_.local_host, *endpoint_, 0, 0)}
                                          : plan_routes(context_.local_host, *endpoint_, source_address_for);
    for (const Route& route : routes) {
      if (find_route(route.local_address, route.remote_address) == nullptr) add_candidates(route);
    }
  };
  if (now >= *routes_due_)
    routes_due_ = context_.errors.attempt(find) ? std::nullopt : std::optional(context_.errors.retry_time());
  if (routes_due_) context_.alarm.ring_by(*routes_due_);
}

const Route* Peer::find_route(int local_address, int remote_address) const {
  for (const Candidate& candidate : candidates_) {
    const Route& route = candidate.dialer.route();
    if (route.local_address == local_address && route.remote_address == remote_address) return &route;
  }
  return nullptr;
}

void Peer::add_candidates(const Route& route) {
  for (int stream = 0; stream < context_.settings.tcp_streams; ++stream) {
    candidates_.emplace_back(context_, route, stream);
  }
}

std::optional<Route> Peer::route_of(const CallDetails& call) const {
  if (!endpoint_ || call.local_address >= std::ssize(context_.local_host.endpoint.addresses) ||
      call.remote_address >= std::ssize(endpoint_->addresses)) {
    return std::nullopt;
  }
  if (const Route* known = find_route(call.local_address, call.remote_address)) return *known;
  return make_route(context_.local_host, *endpoint_, call.local_address, call.remote_address);
}

TcpRail* Peer::find_rail(const Link& link, int stream) const {
  for (const auto& rail : rails_) {
    if (rail->route().link == link && rail->stream() == stream) return rail.get();
  }
  return nullptr;
}

bool Peer::is_known(const Link& link) const {
  return std::ranges::any_of(rails_, [&](const auto& rail) { return rail->route().link == link; });
}

// Keeps out second ways between devices that are joined already. Only a preferred link may share one end.
bool Peer::adds_capacity(const Link& link) const {
  const auto is_free = [&](int Link::*end) {
    return std::ranges::none_of(
        rails_, [&](const auto& rail) { return rail->is_up() && rail->route().link.*end == link.*end; });
  };
  const bool preferred = std::ranges::any_of(candidates_, [&](const Candidate& candidate) {
    return candidate.dialer.route().preferred && candidate.dialer.route().link == link;
  });
  return preferred ? is_free(&Link::local) || is_free(&Link::remote)
                   : is_free(&Link::local) && is_free(&Link::remote);
}

Verdict Peer::judge(const CallDetails& call) const {
  const std::optional<Route> route = route_of(call);
  if (!route) return {};
  const TcpRail* rail = find_rail(route->link, call.stream);
  const bool is_about_open_rail = rail != nullptr && rail->is_up() && call.generation == rail->generation();
  if (call.purpose == Purpose::chunks)
    return {is_about_open_rail && rail->takes_incoming_lane() ? call.generation : 0};
  if (rail == nullptr) return {is_known(route->link) || adds_capacity(route->link) ? 1U : 0U};
  if (is_about_open_rail && call.purpose == Purpose::reopening && rail->can_reopen())
    return {.generation = rail->generation() + 1, .reopens = 1};
  // A peer that dials although it has seen this generation has lost it. Any other second call came too late.
  return {!rail->is_up() || is_about_open_rail ? rail->generation() + 1 : 0};
}

void Peer::adopt(const CallDetails& call, FileDescriptor socket) {
  const std::optional<Route> route = route_of(call);
  if (!route) return;
  TcpRail* rail = find_rail(route->link, call.stream);
  if (call.purpose == Purpose::chunks) return rail->adopt_lane(call.dialed_here, std::move(socket));

  if (rail == nullptr) {
    const auto is_on_link = [&](const Candidate& candidate) {
      return candidate.dialer.route().link == route->link;
    };
    if (std::ranges::none_of(candidates_, is_on_link)) add_candidates(*route);
    rail = rails_.emplace_back(std::make_unique<TcpRail>(context_, rank_, *route, call.stream)).get();
  }
  if (call.generation <= rail->generation()) return;
  if (call.purpose == Purpose::reopening) return rail->reopen(call.generation, std::move(socket));
  rail->come_up(*route, call.generation, std::move(socket));
  for (Candidate& candidate : candidates_) {
    if (candidate.dialer.route().link == route->link && candidate.stream == call.stream)
      candidate.dialer.rest(Clock::now());
  }
}

bool Peer::is_draining(const CallDetails& call) const {
  const std::optional<Route> route = route_of(call);
  const TcpRail* rail = route ? find_rail(route->link, call.stream) : nullptr;
  return rail != nullptr && rail->is_draining();
}

void Peer::search() {
  if (!rails_.empty()) return;
  const Instant now = Clock::now();
  start_search(now);
  dial(now);
  context_.alarm.ring_by(candidates_.empty() ? now : now + context_.settings.connect_timeout);
}

void Peer::start_search(Instant now) {
  searching_ = true;
  search_start_ = last_count_ = now;
  searched_ = {};
}

void Peer::examine(Instant now) {
  for (const auto& rail : rails_) rail->examine(now);
}

void Peer::tick(Instant now) {
  for (const auto& rail : rails_) rail->tick(now);
  if (context_.shutting_down) return;
  if (routes_due_) find_routes(now);
  const auto up = std::ranges::count_if(rails_, &TcpRail::is_up);
  if (up < std::exchange(rails_up_, up)) start_search(now);
  if (searching_) count_down(now);
  dial(now);
}

void Peer::dial(Instant now) {
  const bool has_left = std::ranges::any_of(rails_, &TcpRail::peer_said_goodbye);
  for (Candidate& candidate : candidates_) {
    if (!has_left && should_dial(candidate, now)) {
      const TcpRail* rail = find_rail(candidate.dialer.route().link, candidate.stream);
      if (rails_up_ == 0) candidate.dialer.note_urgency(now);
      candidate.dialer.keep_trying(now, rank_, Purpose::frames, candidate.stream,
                                   rail ? rail->generation() : 0);
    } else {
      candidate.dialer.rest(now);
    }
  }
}

bool Peer::should_dial(const Candidate& candidate, Instant now) const {
  const Route& route = candidate.dialer.route();
  const TcpRail* rail = find_rail(route.link, candidate.stream);
  if (rail != nullptr && rail->is_up()) return false;
  if (!is_known(route.link) && !(searching_ && adds_capacity(route.link))) return false;
  return route.preferred || !must_give_way(route, now);
}

bool Peer::must_give_way(const Route& route, Instant now) const {
  const Instant head_start_end = search_start_ + head_start_of_preferred;
  if (now < head_start_end) context_.alarm.ring_by(head_start_end);
  return std::ranges::any_of(candidates_, [&](const Candidate& other) {
    const Route& rival = other.dialer.route();
    return rival.preferred && rival.link.touches(route.link) &&
           (now < head_start_end || other.dialer.is_starved() || other.dialer.awaits_peer());
  });
}

bool Peer::is_delayed() const {
  return routes_due_ || std::ranges::any_of(candidates_, [](const Candidate& candidate) {
           const Dialer& dialer = candidate.dialer;
           return dialer.is_starved() || dialer.awaits_descriptor() || dialer.awaits_peer();
         });
}

void Peer::count_down(Instant now) {
  const Duration gap = std::min<Duration>(now - std::exchange(last_count_, now), longest_counted_gap);
  if (std::ranges::any_of(candidates_, &Dialer::finds_backlog_full, &Candidate::dialer)) searched_ = {};
  // After the loss of the last rail, it is the engine that sets the limit.
  if (rails_up_ == 0 && (is_delayed() || !rails_.empty())) return;
  if (routes_due_ || std::ranges::any_of(candidates_, &Dialer::is_starved, &Candidate::dialer)) return;
  searched_ += gap;

  const bool all_refuse = std::ranges::all_of(candidates_, &Dialer::was_refused, &Candidate::dialer);
  const bool is_hopeless = candidates_.empty() || (all_refuse && searched_ >= refusal_timeout);
  const Duration left = context_.settings.connect_timeout - searched_;
  if (!is_hopeless && left > Duration::zero()) return context_.alarm.ring_by(now + left);
  if (std::ranges::any_of(candidates_, &Dialer::has_yet_to_probe, &Candidate::dialer)) return;
  searching_ = false;
  if (rails_.empty()) context_.host.unreachable(rank_, attempts_report());
}

std::string Peer::attempts_report() const {
  if (!endpoint_) return "its TCP address is malformed";
  std::vector<std::string> outcomes;
  for (const Candidate& candidate : candidates_) {
    if (candidate.stream == 0) outcomes.push_back(candidate.dialer.report());
  }
  if (!outcomes.empty() && !candidates_.front().dialer.route().to.ip.is_loopback()) {
    return fmt::format("tried {}. Check firewalls, PLAIT_TCP_INTERFACES and PLAIT_TCP_PORTS",
                       join(outcomes, "; "));
  }
  if (context_.host.is_local(rank_)) return "tried " + outcomes.front();
  return fmt::format(
      "this host offers {} and the peer's offers {}, which make no pair{}. Check PLAIT_TCP_INTERFACES",
      describe_addresses(context_.local_host.endpoint), describe_addresses(*endpoint_),
      outcomes.empty() ? "" : "; tried " + outcomes.front());
}

void Peer::abandon() {
  candidates_.clear();
  for (const auto& rail : rails_) rail->close();
}

void Peer::shut_down() {
  candidates_.clear();
  for (const auto& rail : rails_) rail->say_goodbye();
}

}  // namespace plait::tcp
