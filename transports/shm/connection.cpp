#include "transports/shm/connection.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <bit>
#include <tuple>

#include "base/error.hpp"
#include "base/memory_file.hpp"

namespace plait::shm {
namespace {

constexpr std::size_t page = 4096;
// A rank's rings share this much, so that a host's total grows with its ranks and not with their square.
// Shuttles add half.
constexpr std::size_t ring_budget = 8 << 20;
constexpr std::size_t least_ring_data = 16 << 10, most_ring_data = 512 << 10;

// Both ranks arrive at the same name, and nobody else can guess it.
std::string name_of_pair(const TransportHost& host, int peer) {
  const std::string addresses = fmt::format("{} {}", host.address_of(std::min(host.rank(), peer)),
                                            host.address_of(std::max(host.rank(), peer)));
  const Proof digest = Secret(host.secret()).prove(std::as_bytes(std::span(addresses)));
  return "plait-pair-" + to_hex(std::span(digest).first(10));
}

std::size_t shuttles_beside(RingShape shape) {
  return Shuttles::most_at_each_end * shape.data_bytes / most_ring_data;
}

std::size_t pair_memory_size(RingShape shape) {
  const std::size_t half =
      sizeof(EndState) + shape.memory_size() + shuttles_beside(shape) * Shuttles::capacity;
  return 2 * ((half + page - 1) / page * page);
}

// The smallest shape if none fits.
RingShape shape_within(std::size_t pair_memory, std::size_t data_bytes = most_ring_data) {
  const RingShape shape{.slots = std::uint32_t(std::max<std::size_t>(data_bytes / 1024, 64)),
                        .data_bytes = std::uint32_t(data_bytes)};
  if (data_bytes == least_ring_data || pair_memory_size(shape) <= pair_memory) return shape;
  return shape_within(pair_memory, data_bytes / 2);
}

}  // namespace

RingShape Connection::shape() const { return shape_within(memory->bytes().size()); }

Shuttles Connection::shuttles() const {
  const std::size_t offset = sizeof(EndState) + shape().memory_size();
  return {{half(false) + offset, half(true) + offset}, is_caller ? 0U : 1U, shuttles_beside(shape())};
}

Connection::~Connection() {
  if (memory) own_state().is_closed = true;
}

FileDescriptor claim_pair(const TransportHost& host, int peer) {
  return claim_name(name_of_pair(host, peer));
}

std::optional<Connection> call_peer(ControlSender& sender, FileDescriptor claim, int peer,
                                    std::size_t neighbours) {
  const std::size_t share =
      std::clamp(std::bit_floor(ring_budget / neighbours), least_ring_data, most_ring_data);
  const FileDescriptor memory = make_memory(pair_memory_size(shape_within(largest_memory(), share)));
  auto mapping = std::make_unique<Mapping>(memory);

  const auto process = sender.send(std::move(claim), peer, {.kind = ControlMessage::Kind::hello}, memory);
  if (!process) return std::nullopt;
  return Connection(*process, std::move(mapping), true);
}

void refuse_call(const FileDescriptor& memory) noexcept {
  struct stat status {};
  if (fstat(memory.get(), &status) != 0) return;
  const std::size_t place = status.st_size / 2 + offsetof(EndState, is_closed);
  const bool closed = true;
  if (place < largest_memory()) std::ignore = pwrite(memory.get(), &closed, sizeof closed, off_t(place));
}

}  // namespace plait::shm
