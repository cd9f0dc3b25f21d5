#include "launcher/control/sealed_message.hpp"

#include <sodium.h>

#include "base/secret.hpp"

namespace plait {
namespace {

// Each key encrypts once.
constexpr std::array<unsigned char, crypto_secretbox_NONCEBYTES> only_nonce{};

}  // namespace

SealedMessage::SealedMessage(const Message& message, int job) {
  std::string bytes;
  encode(message, job, bytes);
  seal_.size = bytes.size();
  fill_random(std::as_writable_bytes(std::span(seal_.key)));
  auto* octets = reinterpret_cast<unsigned char*>(bytes.data());
  crypto_secretbox_detached(octets, seal_.authenticator.data(), octets, bytes.size(), only_nonce.data(),
                            seal_.key.data());
  bytes_ = std::make_shared<const std::string>(std::move(bytes));
}

bool SealedMessage::Seal::open(std::span<char> bytes) const {
  auto* octets = reinterpret_cast<unsigned char*>(bytes.data());
  return crypto_secretbox_open_detached(octets, octets, authenticator.data(), bytes.size(), only_nonce.data(),
                                        key.data()) == 0;
}

}  // namespace plait
