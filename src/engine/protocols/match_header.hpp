#pragma once

#include <cstdint>

#include "engine/envelope.hpp"
#include "engine/link/frames.hpp"

namespace plait {

// The start of a frame that carries an envelope. The context shares a word with the type.
template <FrameType frame_type>
struct MatchHeader {
  static MatchHeader of(const Envelope& envelope) {
    return {envelope.context << 8 | frame_type, envelope.source, envelope.tag};
  }
  Envelope envelope(int sender) const { return {type >> 8, source == by_sender ? sender : source, tag}; }
  // For a message that will wait in the matcher's indexes.
  Envelope checked_envelope(int sender) const {
    if (source == any_source || tag == any_tag)
      fail(ErrorClass::intern, "a message has a wildcard in its envelope");
    return envelope(sender);
  }

  std::uint64_t type = frame_type;
  std::int32_t source = 0;
  std::int32_t tag = 0;
};

}  // namespace plait
