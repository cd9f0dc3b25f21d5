#pragma once

#include <array>
#include <memory>
#include <span>

#include "launcher/control/messages.hpp"

namespace plait {

// A message that is encrypted under a key of its own. Copies share the bytes, so that any number of links can
// carry it for the memory and the work of one.
class SealedMessage {
 public:
  struct Seal {
    std::uint64_t size = 0;
    std::array<unsigned char, 32> key{};
    std::array<unsigned char, 16> authenticator{};

    // Decrypts in place. False if these are not the bytes that were sealed.
    bool open(std::span<char> bytes) const;
  };

  explicit SealedMessage(const Message& message, int job = 0);

  const Seal& seal() const { return seal_; }
  std::string_view bytes() const { return *bytes_; }

 private:
  Seal seal_;
  std::shared_ptr<const std::string> bytes_;
};

}  // namespace plait
