#pragma once

#include <map>
#include <span>

#include "engine/engine_core.hpp"

namespace plait {

// The cause follows, as text.
struct RevokeFrame {
  std::uint64_t type = 16;
  Context context = 0;
  std::int32_t tag = 0;
  std::uint32_t unused = 0;
};

// Ends all traffic with one context and tag, when a rank cannot play its part in it. Receives fail
// and messages are discarded, now and later, so nobody waits for that rank. Matched messages still arrive.
class RevocationProtocol final : public Protocol {
 public:
  explicit RevocationProtocol(EngineCore& engine);

  // Here, and at each of `peers`.
  void revoke(Context context, int tag, std::span<const int> peers, std::string_view cause) noexcept;
  // Null unless it has been revoked here.
  const Fault* find(Context context, int tag) const noexcept;
  void forget(Context context, int first_tag, int last_tag) noexcept;

 private:
  void revocation_arrived(Peer& peer, const RevokeFrame& frame, Frame cause);
  void apply(Context context, int tag, int revoker, std::string_view cause);
  void end_waiting(Context context, int tag, const Fault& fault) noexcept;
  bool screen(Request& receive) noexcept override;
  bool screen(Message& message) noexcept override;

  std::map<std::pair<Context, int>, Fault> revoked_;
};

}  // namespace plait
