#include "transports/shm/connection.hpp"

#include <algorithm>
#include <bit>

#include "base/error.hpp"
#include "base/memory_file.hpp"

namespace plait::shm {
namespace {

constexpr std::size_t page = 4096;
// A rank's rings share this much, so that a host's total grows with its ranks and not with their square.
constexpr std::size_t ring_budget = 8 << 20;
constexpr std::size_t least_ring_data = 16 << 10, most_ring_data = 512 << 10;

std::array<std::byte, 8> challenge(int from, int to) {
  return std::bit_cast<std::array<std::byte, 8>>(std::array{from, to});
}

// Both ranks arrive at the same name, and nobody else can guess it.
std::string name_of_pair(const TransportHost& host, int peer) {
  const std::string addresses = fmt::format("{} {}", host.address_of(std::min(host.rank(), peer)),
                                            host.address_of(std::max(host.rank(), peer)));
  const Proof digest = Secret(host.secret()).prove(std::as_bytes(std::span(addresses)));
  return "plait-pair-" + to_hex(std::span(digest).first(10));
}

std::size_t pair_memory_size(RingShape shape) {
  return 2 * ((sizeof(EndState) + shape.memory_size() + page - 1) / page * page);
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

std::optional<Connection> call_peer(const TransportHost& host, int peer, std::size_t neighbours) {
  // Of two ranks that call each other at once, only one gets the name.
  FileDescriptor socket = claim_name(name_of_pair(host, peer));
  if (!socket) return std::nullopt;

  const std::size_t share =
      std::clamp(std::bit_floor(ring_budget / neighbours), least_ring_data, most_ring_data);
  const FileDescriptor memory = make_memory(pair_memory_size(shape_within(largest_memory(), share)));
  auto mapping = std::make_unique<Mapping>(memory);

  if (!connect_to(socket, host.address_of(peer))) return std::nullopt;
  const std::optional<pid_t> process = trusted_process_at(socket.get());
  if (!process) fail("the peer's Unix socket belongs to another user");
  const ControlMessage hello{.kind = ControlMessage::Kind::hello,
                             .from = host.rank(),
                             .proof = Secret(host.secret()).prove(challenge(host.rank(), peer))};
  if (!send_control(socket.get(), hello, memory.get())) return std::nullopt;
  return Connection{PendingSocket(std::move(socket)), *process, std::move(mapping), true};
}

bool is_hello_of_this_job(const TransportHost& host, const ControlMessage& message) {
  return message.kind == ControlMessage::Kind::hello &&
         Secret(host.secret()).accepts(challenge(message.from, host.rank()), message.proof);
}

}  // namespace plait::shm
