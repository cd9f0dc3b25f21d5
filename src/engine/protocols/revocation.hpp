#pragma once

#include <array>
#include <map>
#include <set>
#include <span>

#include "engine/engine_core.hpp"

namespace plait {

// The cause follows, as text.
struct RevokeFrame {
  std::uint64_t type = 16;
  Context context = 0;
  std::int32_t tag = 0;
  ErrorClass error_class = ErrorClass::other;
  std::uint8_t unused[3]{};
};

// In a context that is closed. To stop them slows those of all others a little, until it is retired.
enum class SmallSends : std::uint8_t { fail, may_succeed };

// Ends all traffic with one context and tag, when a rank cannot play its part in it. Receives fail
// and messages are discarded, now and later, so nobody waits for that rank. Matched messages still arrive.
//
// It also closes whole contexts, for a communicator that is revoked. There sends fail too.
class RevocationProtocol final : public Protocol {
 public:
  explicit RevocationProtocol(EngineCore& engine);

  // Here, and at each of `peers`.
  void revoke(Context context, int tag, std::span<const int> peers, const Fault& cause) noexcept;
  void revoke_here(Context context, int tag, const Fault& fault);
  // For good, and only here. Ranges overlap only if one begins before the other, and holds it. If this
  // throws, nothing has happened.
  void close(Context first, Context last, const Fault& fault, SmallSends small_sends);
  // Null unless it is closed.
  const Fault* closure_of(Context context) const noexcept;
  // Null unless it has been revoked here, or its context is closed.
  const Fault* find(Context context, int tag) const noexcept;
  void forget(Context context, int first_tag, int last_tag) noexcept;
  // Forgets the revocations of contexts in which this rank will never receive again.
  void retire(Context first, Context last) noexcept;

 private:
  struct ContextRange {
    Context begin = 0;
    Context end = 0;
  };

  struct Closure {
    Context last;
    Fault fault;
    SmallSends small_sends;
    bool is_retired;
  };
  using Closures = std::map<Context, Closure>;  // by their first contexts

  Closures::const_iterator find_closure(Context context) const noexcept;
  void count(const Closure& closure, int change) noexcept;
  void refuse(Message& message, Closures::const_iterator closure) noexcept;
  bool is_known_as_retired(Context context) const noexcept;
  void revocation_arrived(Peer& peer, const RevokeFrame& frame, Frame cause);
  void apply(Context context, int tag, int revoker, ErrorClass error_class, std::string_view cause);
  void end_waiting(Context context, int tag, const Fault& fault) noexcept;
  bool screen(Request& receive) noexcept override;
  bool screen(Message& message) noexcept override;

  std::map<std::pair<Context, int>, Fault> revoked_;
  // The retired contexts that had a revocation. A slower peer may still send in one, and wait for an answer.
  std::set<Context> abandoned_;
  // Only the latest, since every communicator ends here. An older one looks like one that is yet to be made.
  std::array<ContextRange, 128> retired_;
  std::size_t retirements_ = 0;
  Closures closures_;  // those of retired contexts stay, for the same reason
  int closures_that_stop_sends_ = 0;
};

}  // namespace plait
