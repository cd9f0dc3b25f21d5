#include "launcher/control/link.hpp"

#include <sodium.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/secret.hpp"
#include "launcher/system/pipes.hpp"

namespace plait {
namespace {

constexpr std::size_t most_parts_per_write = 64;

// No two frames under one key have the same position, and none can be moved or replayed.
std::array<unsigned char, crypto_secretbox_NONCEBYTES> nonce_at(std::uint64_t position) {
  std::array<unsigned char, crypto_secretbox_NONCEBYTES> nonce{};
  std::memcpy(nonce.data(), &position, sizeof position);
  return nonce;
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

void Link::send(const SealedMessage& message) {
  static_assert(header_size == sizeof(Header) + crypto_secretbox_MACBYTES);
  const Header header{window_.expected(), message.seal()};
  Frame frame{end_ + header_size + message.bytes().size(), {}, message};
  crypto_secretbox_easy(frame.header.data(), reinterpret_cast<const unsigned char*>(&header), sizeof header,
                        nonce_at(end_).data(), keys_.send.data());
  end_ = outgoing_.emplace_back(std::move(frame)).end;
  if (resumed_ && !writable_) write_some();
}

void Link::write_some() {
  if (window_.next() == end_ || write_error_ != 0) return writable_.reset();
  std::array<iovec, most_parts_per_write> parts{};
  msghdr unsent{.msg_iov = parts.data()};
  const auto add_part = [&](const void* data, std::size_t size, std::uint64_t end) {
    if (end <= window_.next()) return;
    const std::size_t rest = std::min<std::uint64_t>(size, end - window_.next());
    parts[unsent.msg_iovlen++] = {static_cast<char*>(const_cast<void*>(data)) + size - rest, rest};
  };
  for (auto frame = std::ranges::upper_bound(outgoing_, window_.next(), {}, &Frame::end);
       frame != outgoing_.end() && unsent.msg_iovlen + 2 <= parts.size(); ++frame) {
    const std::string_view bytes = frame->message.bytes();
    add_part(frame->header.data(), header_size, frame->end - bytes.size());
    add_part(bytes.data(), bytes.size(), frame->end);
  }
  const ssize_t length = sendmsg(socket_.get(), &unsent, MSG_NOSIGNAL);
  if (length >= 0) window_.mark_sent(length);
  if (length < 0 && errno != EAGAIN) write_error_ = errno;
  if (window_.next() != end_ && !writable_) {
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
  std::uint64_t wanted = 0;
  std::memcpy(&wanted, incoming_.data(), sizeof wanted);
  if (wanted < window_.oldest() || wanted > end_) {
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
  if (incoming_.size() < header_size) return false;
  Header header;
  if (crypto_secretbox_open_easy(reinterpret_cast<unsigned char*>(&header),
                                 reinterpret_cast<const unsigned char*>(incoming_.data()), header_size,
                                 nonce_at(window_.expected()).data(), keys_.receive.data()) != 0) {
    break_off(EBADMSG);
    return false;
  }
  const std::size_t frame_size = header_size + header.seal.size;
  if (incoming_.size() < frame_size) {
    incoming_.reserve(frame_size + largest_read);
    return false;
  }
  const std::span<char> bytes = std::span(incoming_).subspan(header_size, header.seal.size);
  if (!header.seal.open(bytes)) {
    break_off(EBADMSG);
    return false;
  }

  window_.acknowledge(std::min(header.acknowledgment, window_.next()));
  while (!outgoing_.empty() && outgoing_.front().end <= window_.oldest()) outgoing_.pop_front();
  Envelope envelope = decode({bytes.data(), bytes.size()});
  incoming_.erase(0, frame_size);
  if (incoming_.empty() || frame_size > largest_read) incoming_.shrink_to_fit();
  window_.mark_received(frame_size);
  handlers_.received(envelope);
  return true;
}

void Link::break_off(int error) {
  detach();
  handlers_.broken(error);
}

}  // namespace plait
