// Buffers that travel between two ranks with their frames: whoever has read one owns it, and writes its next
// medium frame there. Those lines are in its own cache, where a ring's are in the reader's. So ranks that
// answer each other move each line once a message, and not twice. A rank that only sends runs out of
// shuttles, and uses its ring.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "base/valgrind.hpp"

namespace plait::shm {

// One end's view. The memory outlives it.
class Shuttles {
  // Goes through the ring in place of the frame.
  struct Ticket {
    std::uint32_t shuttle;
    std::uint32_t size;
  };

 public:
  static constexpr std::size_t ticket_size = sizeof(Ticket);
  static constexpr std::size_t least_cargo = 2 << 10;
  static constexpr std::size_t capacity = 33 << 10;
  static constexpr std::size_t most_at_each_end = 8;

  // The two ends' memory, in an order that both agree on. Each has `count` shuttles at first.
  Shuttles(std::array<std::byte*, 2> memory, std::size_t own_end, std::size_t count) : memory_(memory) {
    for (; held_ < count; ++held_) stack_[held_] = std::uint8_t(2 * held_ + own_end);
  }

  bool can_carry(std::size_t size) const { return size >= least_cargo && size <= capacity && held_ != 0; }
  // These two are for a frame that it can carry.
  std::byte* room() const { return place_of(stack_[held_ - 1]); }
  void send(std::size_t size, std::byte* ticket) {
    mark_as_written({room(), size});  // or the padding in it would taint the answer that comes back there
    const Ticket fields{stack_[--held_], std::uint32_t(size)};
    std::memcpy(ticket, &fields, ticket_size);
  }

  std::span<const std::byte> cargo(const std::byte* ticket) const {
    return {place_of(read(ticket).shuttle), read(ticket).size};
  }
  // Once the cargo has been read.
  void keep(const std::byte* ticket) { stack_[held_++] = std::uint8_t(read(ticket).shuttle); }

 private:
  static Ticket read(const std::byte* ticket) {
    Ticket fields{};
    std::memcpy(&fields, ticket, ticket_size);
    return fields;
  }
  std::byte* place_of(std::size_t shuttle) const { return memory_[shuttle % 2] + shuttle / 2 * capacity; }

  std::size_t held_ = 0;
  std::array<std::uint8_t, 2 * most_at_each_end> stack_{};  // the warmest on top
  std::array<std::byte*, 2> memory_;
};

}  // namespace plait::shm
