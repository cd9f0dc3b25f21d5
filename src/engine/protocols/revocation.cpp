#include "engine/protocols/revocation.hpp"

#include <algorithm>
#include <climits>

namespace plait {

RevocationProtocol::RevocationProtocol(EngineCore& engine) : Protocol(engine) {
  handle<&RevocationProtocol::revocation_arrived>();
}

void RevocationProtocol::revoke(Context context, int tag, std::span<const int> peers,
                                std::string_view cause) noexcept {
  const int own_rank = engine_.job().rank();
  const Frame text = std::as_bytes(std::span(cause.substr(0, least_max_frame - sizeof(RevokeFrame))));
  for (const int peer : peers) {
    if (peer == own_rank) continue;
    // Without the memory for it, the loss of the link is what ends the peer's wait.
    try {
      apply(context, tag, own_rank, cause);
      engine_.peers().reach(peer).send_control(RevokeFrame{.context = context, .tag = tag}, text);
    } catch (const std::bad_alloc&) {
      engine_.peers().give_up_for_want_of_memory(peer);
    }
  }
  unless_out_of_memory([&] { apply(context, tag, own_rank, cause); });
}

const Fault* RevocationProtocol::find(Context context, int tag) const noexcept {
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
  apply(frame.context, frame.tag, peer.id(), {reinterpret_cast<const char*>(cause.data()), cause.size()});
}

void RevocationProtocol::apply(Context context, int tag, int revoker, std::string_view cause) {
  if (find(context, tag) != nullptr) return;
  const auto describe = [&] {
    return fmt::format("it failed at {} on {}: {}", engine_.peers().title_of(revoker),
                       engine_.peers().host_name(revoker), cause);
  };
  const Fault fault(ErrorClass::other, describe);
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

bool RevocationProtocol::screen(Request& receive) noexcept {
  const Fault* fault = find(receive.envelope().context, receive.envelope().tag);
  if (fault != nullptr) engine_.fail(receive, *fault);
  return fault != nullptr;
}

bool RevocationProtocol::screen(Message& message) noexcept {
  const Envelope& envelope = message.envelope();
  const bool is_revoked =
      find(envelope.context, envelope.tag) != nullptr || abandoned_.contains(envelope.context);
  if (is_revoked) engine_.discard(message);
  return is_revoked;
}

}  // namespace plait
