#include "transports/shm/connection.hpp"

#include <algorithm>
#include <bit>

#include "base/error.hpp"

namespace plait::shm {
namespace {

constexpr std::size_t page = 4096;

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

}  // namespace

std::optional<Connection> call_peer(const TransportHost& host, int peer, RingShape shape) {
  // Of two ranks that call each other at once, only one gets the name.
  FileDescriptor socket = claim_name(name_of_pair(host, peer));
  if (!socket) return std::nullopt;

  const std::size_t half = (sizeof(EndState) + shape.memory_size() + page - 1) / page * page;
  const FileDescriptor memory = make_memory(2 * half);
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
