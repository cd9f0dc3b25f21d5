#pragma once

#include "base/clock.hpp"
#include "plait/transport.hpp"

namespace plait::tcp {

// One chunk on its way into or out of a socket: first the header, then the body.
class ChunkCopy {
 public:
  static ChunkCopy outgoing(const ChunkHeader& header, const std::byte* body);
  static ChunkCopy incoming() { return {}; }

  const ChunkHeader& header() const { return header_; }
  bool is_outgoing() const { return outgoing_; }
  bool has_header() const { return position_ >= sizeof header_; }
  std::size_t bytes_left() const { return sizeof header_ + header_.size - position_; }
  bool is_complete() const { return bytes_left() == 0; }
  int error() const { return error_; }
  // When the transport got an outgoing chunk, or the header of an incoming one.
  Instant began() const { return began_; }

  // Says where an incoming body goes, once the header is there. Without a place it is discarded.
  void place_body(std::byte* body) {
    body_ = body;
    began_ = Clock::now();
  }
  bool has_place() const { return body_ != nullptr; }

  // Makes one system call, and returns how many bytes it moved.
  std::size_t advance(int socket);
  // The same without a socket, for the next bytes of the header or the body, but not of both.
  std::size_t part_left() const { return has_header() ? bytes_left() : sizeof header_ - position_; }
  void copy_to(std::span<std::byte> part);
  void copy_from(std::span<const std::byte> part);

 private:
  std::byte* next_byte();

  ChunkHeader header_;
  std::byte* body_ = nullptr;
  std::size_t position_ = 0;
  Instant began_;
  int error_ = 0;
  bool outgoing_ = false;
};

}  // namespace plait::tcp
