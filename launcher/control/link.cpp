#include "launcher/control/link.hpp"

#include <sodium.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstring>

#include "base/secret.hpp"
#include "launcher/system/pipes.hpp"

namespace plait {
namespace {

// A frame is its body's length, an authenticator, and the encrypted body: an acknowledgement and a message.
using FrameLength = std::uint32_t;
constexpr std::size_t frame_header = sizeof(FrameLength) + crypto_secretbox_MACBYTES;
constexpr FrameLength longest_body = 1 << 30;

template <class Number>
Number number_at(const std::string& bytes, std::size_t offset) {
  Number number{};
  std::memcpy(&number, bytes.data() + offset, sizeof number);
  return number;
}

// No two frames under one key have the same position, and none can be moved or replayed.
std::array<unsigned char, crypto_secretbox_NONCEBYTES> nonce_at(std::uint64_t position) {
  std::array<unsigned char, crypto_secretbox_NONCEBYTES> nonce{};
  std::memcpy(nonce.data(), &position, sizeof position);
  return nonce;
}

unsigned char* octets_at(std::string& bytes, std::size_t offset) {
  return reinterpret_cast<unsigned char*>(bytes.data() + offset);
}

}  // namespace

LinkKeys LinkKeys::random() {
  LinkKeys keys;
  fill_random(std::as_writable_bytes(std::span(&keys, 1)));
  return keys;
}

Link::Link(EventLoop& loop, const LinkKeys& keys, Handlers handlers)
    : loop_(loop), keys_(keys), handlers_(std::move(handlers)) {}

void Link::attach(FileDescriptor socket) {
  detach();
  socket_ = std::move(socket);
  const std::uint64_t wanted = window_.expected();
  ::send(socket_.get(), &wanted, sizeof wanted, MSG_NOSIGNAL);
  readable_ = loop_.when_readable(socket_.get(), [this] { receive(); });
}

void Link::detach() {
  readable_.reset();
  writable_.reset();
  socket_.reset();
  incoming_.clear();
  resumed_ = false;
  write_error_ = 0;
}

void Link::send(const Message& message) {
  const std::size_t start = outgoing_.size();
  outgoing_.resize(start + frame_header);
  const std::uint64_t acknowledgment = window_.expected();
  outgoing_.append(reinterpret_cast<const char*>(&acknowledgment), sizeof acknowledgment);
  encode(message, outgoing_);
  const FrameLength length = outgoing_.size() - start - frame_header;
  std::memcpy(outgoing_.data() + start, &length, sizeof length);
  unsigned char* body = octets_at(outgoing_, start + frame_header);
  crypto_secretbox_detached(body, octets_at(outgoing_, start + sizeof length), body, length,
                            nonce_at(window_.oldest() + start).data(), keys_.send.data());
  if (resumed_ && !writable_) write_some();
}

void Link::write_some() {
  const std::string_view rest = std::string_view(outgoing_).substr(window_.in_flight());
  if (rest.empty() || write_error_ != 0) return writable_.reset();
  const ssize_t length = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
  if (length >= 0) window_.mark_sent(length);
  if (length < 0 && errno != EAGAIN) write_error_ = errno;
  if (length != std::ssize(rest) && !writable_) {
    writable_ = loop_.when_writable(socket_.get(), [this] { write_some(); });
  }
}

void Link::receive() {
  const auto bytes = read_some(socket_.get());
  // A failed write has taken the socket's error, and the read then looks like an orderly end.
  if (!bytes) return break_off(errno != 0 || write_error_ == EPIPE ? errno : write_error_);
  incoming_ += *bytes;
  if (!resumed_ && !resume()) return;
  while (deliver_next()) {
  }
}

bool Link::resume() {
  if (incoming_.size() < sizeof(std::uint64_t)) return false;
  const auto wanted = number_at<std::uint64_t>(incoming_, 0);
  if (wanted < window_.oldest() || wanted > window_.oldest() + outgoing_.size()) {
    break_off(EBADMSG);
    return false;
  }
  incoming_.erase(0, sizeof wanted);
  window_.rewind_to(wanted);
  resumed_ = true;
  write_some();
  return true;
}

bool Link::deliver_next() {
  if (incoming_.size() < frame_header) return false;
  const auto length = number_at<FrameLength>(incoming_, 0);
  const bool plausible = length >= sizeof(std::uint64_t) && length <= longest_body;
  if (plausible && incoming_.size() < frame_header + length) return false;
  unsigned char* body = octets_at(incoming_, frame_header);
  if (!plausible ||
      crypto_secretbox_open_detached(body, body, octets_at(incoming_, sizeof length), length,
                                     nonce_at(window_.expected()).data(), keys_.receive.data()) != 0) {
    break_off(EBADMSG);
    return false;
  }

  const auto acknowledged = std::min(number_at<std::uint64_t>(incoming_, frame_header), window_.next());
  outgoing_.erase(0, window_.acknowledge(acknowledged));
  Message message =
      decode({incoming_.data() + frame_header + sizeof acknowledged, length - sizeof acknowledged});
  incoming_.erase(0, frame_header + length);
  window_.mark_received(frame_header + length);
  handlers_.received(message);
  return true;
}

void Link::break_off(int error) {
  detach();
  handlers_.broken(error);
}

}  // namespace plait
