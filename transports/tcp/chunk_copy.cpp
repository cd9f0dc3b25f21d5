#include "transports/tcp/chunk_copy.hpp"

#include <algorithm>

#include "transports/tcp/socket.hpp"

namespace plait::tcp {
namespace {

Moved discard_some(int socket, std::size_t most) {
  std::byte scrap[16 * 1024];
  return receive_some(socket, {scrap, std::min(most, sizeof scrap)});
}

}  // namespace

ChunkCopy ChunkCopy::outgoing(const ChunkHeader& header, const std::byte* body) {
  ChunkCopy copy;
  copy.header_ = header;
  copy.place_body(const_cast<std::byte*>(body));
  copy.outgoing_ = true;
  return copy;
}

std::size_t ChunkCopy::advance(int socket) {
  if (error_ != 0) return 0;
  const std::size_t header_done = std::min(position_, sizeof header_);
  const std::size_t body_done = position_ - header_done;
  const std::span header_left = std::as_writable_bytes(std::span(&header_, 1)).subspan(header_done);
  const std::size_t body_left = header_.size - body_done;

  Moved moved;
  if (outgoing_) {
    moved = send_some(socket, header_left, {body_ + body_done, body_left});
  } else if (!has_header()) {
    moved = receive_some(socket, header_left);
  } else {
    moved =
        has_place() ? receive_some(socket, {body_ + body_done, body_left}) : discard_some(socket, body_left);
  }
  position_ += moved.bytes;
  error_ = moved.error;
  return moved.bytes;
}

std::byte* ChunkCopy::next_byte() {
  return has_header() ? body_ + (position_ - sizeof header_)
                      : reinterpret_cast<std::byte*>(&header_) + position_;
}

void ChunkCopy::copy_to(std::span<std::byte> part) {
  std::copy_n(next_byte(), part.size(), part.begin());
  position_ += part.size();
}

void ChunkCopy::copy_from(std::span<const std::byte> part) {
  if (!has_header() || has_place()) std::copy(part.begin(), part.end(), next_byte());
  position_ += part.size();
}

}  // namespace plait::tcp
