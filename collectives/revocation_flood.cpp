#include "collectives/revocation_flood.hpp"

#include <climits>

namespace plait::coll {
namespace {

// A member that computes passes nothing on, so a small communicator is told directly.
constexpr int nearest_told = 8;
constexpr std::size_t most_retired_with_duties = 128;

}  // namespace

RevocationFlood::RevocationFlood(Engine& engine, const Communicators& communicators)
    : Protocol(engine), communicators_(communicators) {
  handle<&RevocationFlood::news_arrived>();
  handle<&RevocationFlood::pass_arrived>();
}

void RevocationFlood::revoke(const Comm& comm) {
  spread({.comm = comm.context(), .cause = Members(comm).own_place()}, comm);
}

bool RevocationFlood::revoke_collective(const Comm& comm, int tag) noexcept {
  try {
    const int dead = Members(comm).latest_death(engine_.failures());
    spread({.error_class = ErrorClass::process_failed, .tag = tag, .comm = comm.context(), .cause = dead},
           comm);
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

void RevocationFlood::revoke_at_first_death(const Comm& comm) {
  fragile_.insert(comm.context());
  revoke_if_bereaved(comm);
}

void RevocationFlood::revoke_if_bereaved(const Comm& comm) {
  const int dead = Members(comm).latest_death(engine_.failures());
  if (dead != no_rank)
    spread({.error_class = ErrorClass::process_failed, .comm = comm.context(), .cause = dead}, comm);
}

void RevocationFlood::retire(Context comm) noexcept {
  fragile_.erase(comm);
  const auto duty = duties_.lower_bound({comm, INT_MIN});
  if (duty == duties_.end() || duty->first.first != comm) return;
  unless_out_of_memory([&] { retired_.push_back(comm); });
  if (retired_.size() <= most_retired_with_duties) return;
  duties_.erase(duties_.lower_bound({retired_.front(), INT_MIN}),
                duties_.upper_bound({retired_.front(), INT_MAX}));
  retired_.pop_front();
}

Fault RevocationFlood::fault_of(const FloodFrame& news, const Comm* comm) const {
  const bool is_death = news.error_class == ErrorClass::process_failed;
  if (comm == nullptr || news.cause == no_rank)
    return {news.error_class, is_death ? "one of the ranks has died" : "the communicator has been revoked"};
  const int peer = Members(*comm).peer_at(int(news.cause));
  const auto describe = [&] {
    const std::string who =
        fmt::format("{} on {}", engine_.peers().title_of(peer), engine_.peers().host_name(peer));
    if (!is_death)
      return fmt::format("{} has revoked the communicator; get a new one from MPIX_Comm_shrink", who);
    const Fault* failure = engine_.failures().failure_of(peer);
    return failure != nullptr ? std::string(failure->message()) : who + " has died";
  };
  return {news.error_class, describe};
}

// Calls on files that are not collective run on MPI_COMM_SELF, whose collectives wait for nobody anyway.
void RevocationFlood::apply(const FloodFrame& news, const Comm* comm) {
  const Fault fault = fault_of(news, comm);
  if (news.tag != any_tag)
    return engine().revoke_here(news.comm + Context(Traffic::collective), news.tag, fault);
  const Traffic last = news.comm == ContextSource::self ? Traffic::point_to_point : last_revocable_traffic;
  engine().close_contexts(news.comm, news.comm + Context(last), fault, SmallSends::fail);
}

void RevocationFlood::spread(const FloodFrame& news, const Comm& comm) {
  const auto [entry, is_new] = duties_.try_emplace({news.comm, news.tag}, Duty{news, Members(comm)});
  if (!is_new) return;
  try {
    apply(news, &comm);
  } catch (...) {
    duties_.erase(entry);
    throw;
  }
  Duty& duty = entry->second;
  tell_successor(duty);
  for (int distance = 2; distance < duty.members.size(); distance += distance < nearest_told ? 1 : distance) {
    if (distance > duty.distance) tell(peer_ahead(duty, distance), news);
  }
}

int RevocationFlood::peer_ahead(const Duty& duty, int distance) {
  return duty.members.peer_at((duty.members.own_place() + distance) % duty.members.size());
}

void RevocationFlood::tell(int peer, const FloodFrame& news) noexcept {
  try {
    engine_.peers().reach(peer).send_control(news);
  } catch (const std::bad_alloc&) {
    engine_.peers().give_up_for_want_of_memory(peer);
  }
}

void RevocationFlood::tell_successor(Duty& duty) noexcept {
  for (; duty.distance < duty.members.size(); ++duty.distance) {
    const int peer = peer_ahead(duty, duty.distance);
    if (engine_.failures().failure_of(peer) == nullptr) return tell(peer, duty.news);
  }
}

void RevocationFlood::news_arrived(Peer& from, const FloodFrame& news, Frame /*payload*/) {
  const bool is_death = news.error_class == ErrorClass::process_failed;
  if ((!is_death && news.error_class != ErrorClass::revoked) ||
      traffic_of(news.comm) != Traffic::point_to_point)
    fail(ErrorClass::intern, "a revocation makes no sense");
  if (duties_.contains({news.comm, news.tag})) return;
  const Comm* comm = communicators_.find_by_context(news.comm);
  if (comm == nullptr) {
    apply(news, nullptr);
    return from.send_control(PassOverFrame{.tag = news.tag, .comm = news.comm});
  }
  if (news.cause != no_rank) {
    const Members members(*comm);
    if (news.cause < 0 || news.cause >= members.size())
      fail(ErrorClass::intern, "a revocation names no member");
    if (is_death) engine_.failures().believe_failed(members.peer_at(int(news.cause)));
  }
  spread(news, *comm);
}

void RevocationFlood::pass_arrived(Peer& from, const PassOverFrame& frame, Frame /*payload*/) {
  const auto entry = duties_.find({frame.comm, frame.tag});
  if (entry == duties_.end() || peer_ahead(entry->second, entry->second.distance) != from.id()) return;
  ++entry->second.distance;
  tell_successor(entry->second);
}

void RevocationFlood::peers_failed() noexcept {
  for (auto& [key, duty] : duties_) {
    if (engine_.failures().failure_of(peer_ahead(duty, duty.distance)) != nullptr) tell_successor(duty);
  }
  try {
    for (const Context context : fragile_) revoke_if_bereaved(*communicators_.find_by_context(context));
  } catch (const std::bad_alloc&) {
    engine_.failures().tell_again();
  }
}

void RevocationFlood::domain_left(const Domain& domain) noexcept {
  std::erase_if(duties_, [&](const auto& entry) { return entry.second.members.lie_in(domain); });
}

// The sender must know of the revocation first, or it would take its message for received.
void RevocationFlood::message_refused(Peer& sender, Context first, const Fault& cause) noexcept {
  if (traffic_of(first) != Traffic::point_to_point) return;
  const auto duty = duties_.find({first, any_tag});
  sender.send_control(duty != duties_.end() ? duty->second.news
                                            : FloodFrame{.error_class = cause.error_class(), .comm = first});
}

}  // namespace plait::coll
