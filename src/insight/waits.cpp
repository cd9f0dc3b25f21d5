#include "insight/waits.hpp"

#include <algorithm>

#include "collectives/team.hpp"

namespace plait::insight {
namespace {

using State = Awaited::State;

// A report has to fit one packet to mpirun.
constexpr std::size_t most_listed = 32;
constexpr std::size_t most_near_misses = 3;

static_assert(Awaited::any == any_source && Awaited::any == any_tag);

bool is_between_programs(Context context) {
  return traffic_of(context) == Traffic::point_to_point || traffic_of(context) == Traffic::partitioned;
}

State state_of_queued_send(const Peer& peer) {
  const RailState* rail = peer.frame_rail();
  if (rail == nullptr) return State::connecting;
  // A full ring means that the peer does not read. A full socket mostly means that the network is busy.
  return rail->rail.traits().can_fail ? State::moving : State::queued;
}

// Empty unless exactly one thing keeps the receive from taking the message.
std::string_view sole_difference(const Awaited& receive, const Message& message) {
  const bool source = receive.peer != any_source && receive.peer != message.peer;
  const bool tag = receive.tag != any_tag && receive.tag != message.envelope().tag;
  const bool comm = receive.context != message.envelope().context;
  if (source + tag + comm != 1) return "";
  return source ? "the source" : tag ? "the tag" : "the communicator";
}

}  // namespace

std::string public_name(std::string_view function) {
  if (function.starts_with('P')) function.remove_prefix(1);
  if (function.ends_with("_c")) function.remove_suffix(2);
  return std::string(function);
}

Awaited WaitReader::awaited_for(const Request& request) const {
  const Envelope& envelope = request.envelope();
  Awaited awaited{request.is_send ? Awaited::Kind::send : Awaited::Kind::receive,
                  State::unmatched,
                  request.peer,
                  envelope.tag,
                  request.buffer.bytes,
                  envelope.context};
  if (!is_between_programs(envelope.context)) awaited.kind = Awaited::Kind::collective;
  if (request.stage == RequestStage::sending || request.stage == RequestStage::receiving)
    awaited.state = State::moving;
  if (request.stage == RequestStage::queued)
    awaited.state = state_of_queued_send(*engine_.peers().find(request.peer));
  if (request.done()) awaited.state = State::done;
  return awaited;
}

// A collective keeps no list of its messages, so this searches all requests for them.
void WaitReader::add_collective(const Comm& comm, std::vector<Awaited>& awaited) const {
  const std::size_t before = awaited.size();
  for (std::uint32_t id = 0; id < engine_.requests().size(); ++id) {
    const Request* request = engine_.find_request(id);
    if (request == nullptr || request->done()) continue;
    const Context context = request->envelope().context;
    if (!is_between_programs(context) && comm.context(traffic_of(context)) == context)
      awaited.push_back(awaited_for(*request));
  }
  Awaited step{.kind = Awaited::Kind::collective, .context = comm.context()};
  if (const int peer = coll::awaited_in_shared_memory(comm); peer != no_rank) step.peer = peer;
  if (step.peer != Awaited::any || awaited.size() == before) awaited.push_back(step);
}

std::vector<Awaited> WaitReader::unfinished(const Wanted& wanted) const {
  std::vector<Awaited> awaited = wanted.others;
  for (const Request* request : wanted.requests) {
    if (!request->done()) awaited.push_back(awaited_for(*request));
  }
  for (const Comm* comm : wanted.collectives) add_collective(*comm, awaited);
  return awaited;
}

std::optional<std::vector<int>> WaitReader::late_peers(CallInspector::Token token) const {
  const std::vector<Awaited> all = unfinished(inspector_.wanted_by(token));
  if (all.empty()) return std::nullopt;
  std::vector<int> peers;
  for (const Awaited& awaited : all) {
    if (awaited.state == State::moving) return std::nullopt;
    const bool takes_any_source = awaited.kind == Awaited::Kind::receive && awaited.peer == Awaited::any;
    if (awaited.peer >= 0 || takes_any_source) peers.push_back(awaited.peer);
  }
  std::sort(peers.begin(), peers.end());
  peers.erase(std::unique(peers.begin(), peers.end()), peers.end());
  return peers;
}

Wait WaitReader::report(CallInspector::Token token) const {
  const Wanted wanted = inspector_.wanted_by(token);
  Wait wait{.call = public_name(token.function), .root = wanted.root, .awaited = unfinished(wanted)};
  wait.needs_all = wanted.needs_all;
  const auto is_step = [](const Awaited& awaited) { return awaited.kind == Awaited::Kind::collective; };
  if (wait.awaited.size() > most_listed) {
    const auto cut = wait.awaited.begin() + most_listed;
    wait.omitted = (wait.awaited.end() - cut) - std::count_if(cut, wait.awaited.end(), is_step);
    wait.awaited.erase(cut, wait.awaited.end());
  }
  for (Awaited& awaited : wait.awaited) add_names(awaited);
  wait.near_misses = near_misses(wait.awaited);
  return wait;
}

std::vector<NearMiss> WaitReader::near_misses(const std::vector<Awaited>& awaited) const {
  std::vector<NearMiss> misses;
  const Message* message = engine_.matcher().oldest_unexpected();
  for (; message != nullptr && misses.size() < most_near_misses; message = message->newer) {
    if (!is_between_programs(message->envelope().context)) continue;
    for (const Awaited& receive : awaited) {
      if (receive.kind != Awaited::Kind::receive || receive.state != State::unmatched) continue;
      const std::string_view difference = sole_difference(receive, *message);
      if (difference.empty()) continue;
      misses.push_back({describe(*message), std::string(difference)});
      break;
    }
  }
  return misses;
}

Awaited WaitReader::describe(const Request& request) const {
  Awaited awaited = awaited_for(request);
  add_names(awaited);
  return awaited;
}

Awaited WaitReader::describe(const Message& message) const {
  Awaited awaited{.peer = message.peer,
                  .tag = message.envelope().tag,
                  .bytes = message.bytes,
                  .context = message.envelope().context};
  add_names(awaited);
  return awaited;
}

void WaitReader::add_names(Awaited& awaited) const {
  const Comm* comm = communicators_.find_by_context(awaited.context);
  awaited.comm = name_of(comm);
  awaited.peer_in_comm =
      comm != nullptr && awaited.peer >= 0 ? comm->peers().rank_of(awaited.peer) : awaited.peer;
  const PeerDirectory& peers = engine_.peers();
  if (awaited.peer < 0 || peers.own_domain().has(awaited.peer)) return;
  const std::optional<int> rank = peers.own_domain().book.rank_named(peers.name_of(awaited.peer));
  if (awaited.words.empty()) awaited.words = peers.title_of(awaited.peer);
  awaited.peer = rank.value_or(awaited.kind == Awaited::Kind::collective ? Awaited::any : Awaited::stranger);
}

std::string WaitReader::name_of(const Comm* comm) const {
  if (comm == nullptr) return "a communicator that this rank does not have";
  if (!comm->name.empty()) return comm->name;
  return fmt::format("communicator #{:x} of size {}", comm->context() >> traffic_bits, comm->size());
}

}  // namespace plait::insight
