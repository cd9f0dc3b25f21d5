// What must hold of an engine between any two calls. Links and protocols check their own parts.
#include "engine/engine_core.hpp"

namespace plait {

void EngineCore::check_invariants() const {
  std::size_t large_requests = 0;
  std::ptrdiff_t queued_sends = 0;
  for (std::uint32_t id = 0; id < requests_.size(); ++id) {
    const Request& request = *requests_.find(id);
    large_requests += request.is_large;
    queued_sends += request.stage == RequestStage::queued;
    invariant(request.waiter == nullptr || (!request.done() && request.waiter->is_at(request.waiter)),
              "a request's waiter is alive, and waits for it");
    invariant(request.done() || request.in_use || request.orphaned, "a free request is done");
    invariant(request.is_linked() == (request.stage == RequestStage::queued),
              "only queued sends are in a queue");
    const Peer* peer = request.done() || request.peer == any_source ? nullptr : peers_.find(request.peer);
    const bool is_closed = peer != nullptr && peer->is_lost() && !peer->ListHook<TroubledLinks>::is_linked();
    invariant(!is_closed || peers_.links.is_shutting_down, "no request waits for a peer that is lost");
  }
  invariant(large_requests <= background_work_, "large requests count as background work");

  for (const auto* waiters : {&watched_, &resumable_}) {
    for (const Waiter& waiter : *waiters) invariant(waiter.is_linked(), "a listed waiter is alive");
  }
  for (const Peer* peer : peers_.known()) {
    peer->check_invariants();
    queued_sends -= std::ranges::distance(peer->queue);
    invariant(peer->queue.empty() || (peer->has_queue && (peer->awaits_turn || peer->is_lost())),
              "queued sends get their turn, and are not overtaken");
  }
  invariant(queued_sends == 0, "every queued send is in its peer's queue");
  for (const Protocol& protocol : protocols_.all()) protocol.check_invariants();
}

// A check visits every request, so it is spread over that many steps.
void EngineCore::check_invariants_now_and_then() {
  if (++unchecked_steps_ < requests_.size() + messages_.size() + peers_.known().size()) return;
  unchecked_steps_ = 0;
  check_invariants();
}

}  // namespace plait
