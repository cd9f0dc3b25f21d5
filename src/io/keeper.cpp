#include "io/keeper.hpp"

#include <functional>

namespace plait::io {
namespace {

using Verb = KeeperRequest::Verb;

Peer& reach_keeper(EngineCore& engine, const Comm& file) {
  const int keeper = file.group().job_rank(0);
  return keeper == engine.job().rank() ? engine.peers().record_of(keeper) : engine.peers().reach(keeper);
}

// After the death of any rank, the keeper may close the file without waiting for the others.
coll::Task await_answer(coll::Call& call, int keeper, Context file, const std::optional<Count>& answer) {
  const FailurePath& failures = call.engine.failures();
  const unsigned shortages = failures.shortages();
  const auto obstacle = [&] {
    const Fault* closure = call.engine.closure_of(file);
    return closure != nullptr ? closure : failures.obstacle(keeper, 0, shortages);
  };
  co_await coll::Until(
      call, [&] { return answer.has_value(); }, obstacle);
}

}  // namespace

KeeperProtocol::KeeperProtocol(EngineCore& engine) : Protocol(engine) {
  handle<&KeeperProtocol::request_arrived>();
  handle<&KeeperProtocol::answer_arrived>();
}

void KeeperProtocol::begin_keeping(const Comm& file) {
  kept_.try_emplace(file.context());
  if (file.size() > 1) engine_.begin_service();
}

void KeeperProtocol::end_keeping(const Comm& file) {
  if (kept_.erase(file.context()) != 0 && file.size() > 1) engine_.end_service();
}

void KeeperProtocol::send(Peer& keeper, const KeeperRequest& request) {
  if (keeper.id() == engine_.job().rank()) {
    request_arrived(keeper, request, {});
  } else {
    keeper.send_control(request);
  }
}

void KeeperProtocol::answer(int peer, const KeeperAnswer& answer) {
  Peer& asker = *engine_.peers().find(peer);
  if (peer == engine_.job().rank()) {
    answer_arrived(asker, answer, {});
  } else {
    asker.send_control(answer);
  }
}

void KeeperProtocol::grant(const RangeLocks::Claim& claim) { answer(claim.peer, {.ticket = claim.ticket}); }

void KeeperProtocol::request_arrived(Peer& peer, const KeeperRequest& request, Frame /*payload*/) {
  engine_.note_service_request();
  const auto file = kept_.find(request.file);
  if (file == kept_.end()) return;
  auto& [pointers, locks] = file->second;
  if (request.verb == Verb::advance) {
    Count& pointer = pointers.of_view(request.view);
    const Count before = pointer;
    if (__builtin_add_overflow(before, request.distance, &pointer)) pointer = INT64_MAX;
    return answer(peer.id(), {.ticket = request.ticket, .position = before});
  }
  const auto tell = std::bind_front(&KeeperProtocol::grant, this);
  if (request.verb != Verb::unlock)
    return locks.add({peer.id(), request.ticket, request.range, request.verb == Verb::lock_exclusive}, tell);
  locks.remove_if(
      [&](const auto& claim) { return claim.ticket == request.ticket && claim.peer == peer.id(); }, tell);
}

void KeeperProtocol::answer_arrived(Peer& /*peer*/, const KeeperAnswer& answer, Frame /*payload*/) {
  if (const auto ticket = tickets_.find(answer.ticket); ticket != tickets_.end())
    ticket->second->answer_ = answer.position;
}

void KeeperProtocol::peer_lost(Peer& peer) noexcept {
  for (auto& [context, kept] : kept_) {
    kept.locks.remove_if([&](const auto& claim) { return claim.peer == peer.id(); },
                         std::bind_front(&KeeperProtocol::grant, this));
  }
}

Ticket::Ticket(KeeperProtocol& protocol, const Comm& file, const KeeperRequest& request)
    : protocol_(protocol), keeper_(reach_keeper(protocol.engine_, file)), request_(request) {
  request_.file = file.context();
  request_.ticket = ++protocol.latest_ticket_;
  protocol.tickets_.emplace(request_.ticket, this);
}

Ticket::~Ticket() {
  protocol_.tickets_.erase(request_.ticket);
  if (request_.verb == Verb::advance) return;
  request_.verb = Verb::unlock;
  protocol_.send(keeper_, request_);
  protocol_.engine_.flush();
}

coll::Task Ticket::ask(coll::Call& call) {
  protocol_.send(keeper_, request_);
  return await_answer(call, keeper_.id(), request_.file, answer_);
}

}  // namespace plait::io
