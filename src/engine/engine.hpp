#pragma once

#include "engine/engine_core.hpp"
#include "engine/protocols/cancellation.hpp"
#include "engine/protocols/drain.hpp"
#include "engine/protocols/eager.hpp"
#include "engine/protocols/flow_control.hpp"
#include "engine/protocols/loopback.hpp"
#include "engine/protocols/rendezvous.hpp"
#include "engine/protocols/revocation.hpp"
#include "engine/protocols/send_queue.hpp"
#include "engine/protocols/split_eager.hpp"

namespace plait {

// One rank's point-to-point machinery: the core, and the protocols that messages need. A further protocol
// belongs to its own layer, which makes it with this engine; it needs no line here.
class Engine final : public EngineCore {
 public:
  explicit Engine(Job& job) : EngineCore(job) {}
  ~Engine() { tear_down(); }

  // Returns null if the send is complete already. If this throws, nothing has begun.
  [[gnu::always_inline]] Request* send(int peer, const Envelope& envelope, const Buffer& data,
                                       SendMode mode = SendMode::standard) {
    Peer* to = peers().find(peer);
    if (mode == SendMode::standard && to != nullptr && !to->has_queue && !to->is_lost() &&
        EagerProtocol::can_send(*to, data.bytes) && EagerProtocol::send(*to, envelope, data)) [[likely]] {
      return nullptr;
    }
    // The copies keep the originals in registers.
    return send_slowly(peer, {envelope.context, envelope.source, envelope.tag},
                       {data.base, data.bytes, data.layout}, mode);
  }

  void cancel(Request& request) noexcept { cancellation_.cancel(request); }

  void revoke(Context context, int tag, std::span<const int> peers, const Fault& cause) noexcept {
    revocation_.revoke(context, tag, peers, cause);
  }
  void revoke_here(Context context, int tag, const Fault& fault) {
    revocation_.revoke_here(context, tag, fault);
  }
  // Every send and receive in these contexts fails, now and later, unless it is matched already.
  void close_contexts(Context first, Context last, const Fault& fault, SmallSends small_sends) {
    revocation_.close(first, last, fault, small_sends);
  }
  // Why, if it is closed.
  const Fault* closure_of(Context context) const {
    return is_screening() ? revocation_.closure_of(context) : nullptr;
  }
  bool is_revoked(Context context, int tag) const { return revocation_of(context, tag) != nullptr; }
  // Why, if it is.
  const Fault* revocation_of(Context context, int tag) const {
    return is_screening() ? revocation_.find(context, tag) : nullptr;
  }

  // So that these tags can be used again.
  void forget_revocations(Context context, int first_tag, int last_tag) noexcept {
    revocation_.forget(context, first_tag, last_tag);
  }
  // This rank will never receive in these contexts again.
  void retire_contexts(Context first, Context last) noexcept { revocation_.retire(first, last); }

  DrainProtocol& drain() { return drain_; }

 private:
  [[gnu::noinline]] Request* send_slowly(int peer, const Envelope& envelope, const Buffer& data,
                                         SendMode mode) {
    if (peers().find(peer) == nullptr && peer != job().rank()) send_queue_.connect(peer);
    if (const Fault* closure = closure_of(envelope.context)) [[unlikely]] {
      Request& send = make_request(RequestStage::queued, peer, envelope, data);
      send.is_send = true;
      fail(send, *closure);
      return &send;
    }
    if (peer != job().rank()) return send_queue_.send(peer, envelope, data, mode);
    const int source = envelope.source == by_sender ? peer : envelope.source;
    return loopback_.send(*this, {envelope.context, source, envelope.tag}, data, mode);
  }

  FlowControl flow_control_{*this};
  SplitEagerProtocol split_eager_{*this};
  RendezvousProtocol rendezvous_{*this};
  SendQueue send_queue_{*this, rendezvous_};
  Loopback loopback_;
  CancellationProtocol cancellation_{*this};
  RevocationProtocol revocation_{*this};
  DrainProtocol drain_{*this};
};

}  // namespace plait
