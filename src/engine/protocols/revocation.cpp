#include "engine/protocols/revocation.hpp"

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

void RevocationProtocol::revocation_arrived(Peer& peer, const RevokeFrame& frame, Frame cause) {
  apply(frame.context, frame.tag, peer.id(), {reinterpret_cast<const char*>(cause.data()), cause.size()});
}

void RevocationProtocol::apply(Context context, int tag, int revoker, std::string_view cause) {
  if (find(context, tag) != nullptr) return;
  const auto describe = [&] {
    return fmt::format("it failed at rank {} on {}: {}", revoker, engine_.peers().host_name(revoker), cause);
  };
  revoked_.try_emplace({context, tag}, ErrorClass::other, describe);
  if (revoked_.size() == 1) engine_.begin_screening();
  engine_.for_each_open_request([&](Request& request) {
    if (request.stage == RequestStage::posted) screen(request);
  });
  engine_.for_each_message([&](Message& message) {
    if (!message.is_claimed) screen(message);
  });
}

bool RevocationProtocol::screen(Request& receive) noexcept {
  const Fault* fault = find(receive.envelope().context, receive.envelope().tag);
  if (fault != nullptr) engine_.fail(receive, *fault);
  return fault != nullptr;
}

bool RevocationProtocol::screen(Message& message) noexcept {
  const bool is_revoked = find(message.envelope().context, message.envelope().tag) != nullptr;
  if (is_revoked) engine_.discard(message);
  return is_revoked;
}

}  // namespace plait
