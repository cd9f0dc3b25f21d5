#include "engine/protocols/revocation.hpp"

#include <algorithm>
#include <climits>

namespace plait {

RevocationProtocol::RevocationProtocol(EngineCore& engine) : Protocol(engine) {
  handle<&RevocationProtocol::revocation_arrived>();
}

void RevocationProtocol::revoke(Context context, int tag, std::span<const int> peers,
                                const Fault& cause) noexcept {
  const int own_rank = engine_.job().rank();
  const Frame text =
      std::as_bytes(std::span(cause.message().substr(0, least_max_frame - sizeof(RevokeFrame))));
  for (const int peer : peers) {
    if (peer == own_rank) continue;
    // Without the memory for it, the loss of the link is what ends the peer's wait.
    try {
      apply(context, tag, own_rank, cause.error_class(), cause.message());
      engine_.peers().reach(peer).send_control(
          RevokeFrame{.context = context, .tag = tag, .error_class = cause.error_class()}, text);
    } catch (const std::bad_alloc&) {
      engine_.peers().give_up_for_want_of_memory(peer);
    }
  }
  unless_out_of_memory([&] { apply(context, tag, own_rank, cause.error_class(), cause.message()); });
}

const Fault* RevocationProtocol::find(Context context, int tag) const noexcept {
  if (const Fault* closure = closure_of(context)) return closure;
  const auto found = revoked_.find({context, tag});
  return found != revoked_.end() ? &found->second : nullptr;
}

void RevocationProtocol::forget(Context context, int first_tag, int last_tag) noexcept {
  if (revoked_.empty()) return;
  revoked_.erase(revoked_.lower_bound({context, first_tag}), revoked_.upper_bound({context, last_tag}));
  if (revoked_.empty()) engine_.end_screening();
}

void RevocationProtocol::retire(Context first, Context last) noexcept {
  retired_[retirements_++ % retired_.size()] = {first, last + 1};
  for (auto closure = closures_.lower_bound(first); closure != closures_.upper_bound(last); ++closure) {
    count(closure->second, -1);
    closure->second.is_retired = true;
  }
  for (Context context = first; context <= last; ++context) {
    const auto revocation = revoked_.lower_bound({context, INT_MIN});
    if (revocation == revoked_.end() || revocation->first.first != context) continue;
    unless_out_of_memory([&] {
      abandoned_.insert(context);
      engine_.keep_screening_messages();
      forget(context, INT_MIN, INT_MAX);
    });
  }
}

bool RevocationProtocol::is_known_as_retired(Context context) const noexcept {
  const auto holds_it = [context](ContextRange range) {
    return range.begin <= context && context < range.end;
  };
  return abandoned_.contains(context) || std::ranges::any_of(retired_, holds_it);
}

void RevocationProtocol::revocation_arrived(Peer& peer, const RevokeFrame& frame, Frame cause) {
  apply(frame.context, frame.tag, peer.id(), frame.error_class,
        {reinterpret_cast<const char*>(cause.data()), cause.size()});
}

void RevocationProtocol::apply(Context context, int tag, int revoker, ErrorClass error_class,
                               std::string_view cause) {
  if (find(context, tag) != nullptr) return;
  // These two are no fault of the revoker's, and a program reacts to their class.
  if (error_class == ErrorClass::process_failed || error_class == ErrorClass::revoked)
    return revoke_here(context, tag, Fault(error_class, [&] { return std::string(cause); }));
  const auto describe = [&] {
    return fmt::format("it failed at {} on {}: {}", engine_.peers().title_of(revoker),
                       engine_.peers().host_name(revoker), cause);
  };
  revoke_here(context, tag, Fault(ErrorClass::other, describe));
}

void RevocationProtocol::revoke_here(Context context, int tag, const Fault& fault) {
  if (find(context, tag) != nullptr) return;
  if (!is_known_as_retired(context)) {
    revoked_.try_emplace({context, tag}, fault);
    if (revoked_.size() == 1) engine_.begin_screening();
  }
  end_waiting(context, tag, fault);
}

// It asks the matcher for each source, so the time does not grow with what else is outstanding.
void RevocationProtocol::end_waiting(Context context, int tag, const Fault& fault) noexcept {
  while (Request* receive = engine_.find_posted({context, any_source, tag})) engine_.fail(*receive, fault);
  for (int source = 0; source < engine_.peers().size(); ++source) {
    const Envelope envelope{context, source, tag};
    while (Request* receive = engine_.find_posted(envelope)) engine_.fail(*receive, fault);
    while (Message* message = engine_.probe(envelope)) engine_.discard(*message);
  }
}

// A send that is announced cannot end before its peer has refused it, or has taken it after all.
void RevocationProtocol::close(Context first, Context last, const Fault& fault, SmallSends small_sends) {
  if (const auto outer = find_closure(first); outer != closures_.end() && outer->second.last >= last) return;
  const auto closure =
      closures_.emplace(first, Closure{last, fault, small_sends, is_known_as_retired(first)}).first;
  count(closure->second, 1);
  for (auto inner = std::next(closure); inner != closures_.upper_bound(last); inner = closures_.erase(inner))
    count(inner->second, -1);
  engine_.keep_screening_messages();
  engine_.note_failure();
  const auto is_closed = [=](const Envelope& envelope) {
    return first <= envelope.context && envelope.context <= last;
  };
  engine_.for_each_open_request([&](Request& request) {
    if (!is_closed(request.envelope())) return;
    if (request.stage == RequestStage::posted || request.stage == RequestStage::queued) {
      engine_.fail(request, fault);
    } else if (request.stage == RequestStage::announced) {
      request.fault = fault;
      request.status.error = fault.error_class();
    }
  });
  engine_.for_each_message([&](Message& message) {
    if (!message.is_claimed && is_closed(message.envelope())) refuse(message, closure);
  });
  for (Protocol& protocol : engine_.protocols().all()) protocol.contexts_closed(first, fault);
}

const Fault* RevocationProtocol::closure_of(Context context) const noexcept {
  const auto closure = find_closure(context);
  return closure != closures_.end() ? &closure->second.fault : nullptr;
}

auto RevocationProtocol::find_closure(Context context) const noexcept -> Closures::const_iterator {
  const auto next = closures_.upper_bound(context);
  return next != closures_.begin() && context <= std::prev(next)->second.last ? std::prev(next)
                                                                              : closures_.end();
}

// Each peer returns to the fast path with its next send.
void RevocationProtocol::count(const Closure& closure, int change) noexcept {
  if (closure.is_retired) return;
  change > 0 ? engine_.begin_screening() : engine_.end_screening();
  if (closure.small_sends == SmallSends::may_succeed) return;
  closures_that_stop_sends_ += change;
  engine_.peers().links.screens_sends = closures_that_stop_sends_ != 0;
  if (change < 0) return;
  for (Peer* peer : engine_.peers().known()) peer->has_queue = true;
}

void RevocationProtocol::refuse(Message& message, Closures::const_iterator closure) noexcept {
  if (!message.has_payload() && message.peer != engine_.job().rank()) {
    for (Protocol& protocol : engine_.protocols().all())
      protocol.message_refused(*engine_.peers().find(message.peer), closure->first, closure->second.fault);
  }
  engine_.discard(message);
}

bool RevocationProtocol::screen(Request& receive) noexcept {
  const Fault* fault = find(receive.envelope().context, receive.envelope().tag);
  if (fault != nullptr) engine_.fail(receive, *fault);
  return fault != nullptr;
}

bool RevocationProtocol::screen(Message& message) noexcept {
  const Envelope& envelope = message.envelope();
  if (const auto closure = find_closure(envelope.context); closure != closures_.end()) {
    refuse(message, closure);
    return true;
  }
  const bool is_revoked =
      find(envelope.context, envelope.tag) != nullptr || abandoned_.contains(envelope.context);
  if (is_revoked) engine_.discard(message);
  return is_revoked;
}

}  // namespace plait
