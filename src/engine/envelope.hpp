#pragma once

#include <cstddef>
#include <cstdint>

#include "base/error.hpp"

namespace plait {

// Separates the traffic of communicators. It is wide enough never to be reused.
using Context = std::uint64_t;
inline constexpr int context_bits = 56;

inline constexpr int any_source = -1;
inline constexpr int any_tag = -1;
// As the source of a message that is sent: the number by which the receiver knows its sender.
inline constexpr int by_sender = INT32_MIN;

// What matching compares. `source` is the sender's rank in the communicator.
struct Envelope {
  Context context = 0;
  std::int32_t source = 0;
  std::int32_t tag = 0;

  bool operator==(const Envelope&) const = default;
};

struct Status {
  int source = any_source;
  int tag = any_tag;
  std::size_t bytes = 0;  // of the message as sent; more than the buffer holds if `error` is truncate
  ErrorClass error = ErrorClass::success;
  bool cancelled = false;
};

}  // namespace plait
