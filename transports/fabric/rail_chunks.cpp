// A message announces a chunk. Its bytes then go between the two ports' chunk endpoints, under a tag of their
// own, straight from one user's buffer to the other's: with RDMA, by the library's rendezvous.
#include <algorithm>
#include <cstring>

#include "base/error.hpp"
#include "transports/fabric/fabric_transport.hpp"

namespace plait::fabric {
namespace {

constexpr std::size_t most_chunks_out = 16;
constexpr std::size_t most_chunk_bytes_out = 4 << 20;
// A shortage that outlasts this many pauses counts as a fault, since frames can carry the message instead.
constexpr int most_chunk_shortages = 20;

std::uint64_t chunk_tag(RailTicket receiver, std::uint16_t announcement) {
  return std::uint64_t{receiver.key} << 16 | announcement;
}

}  // namespace

Endpoint& FabricRail::chunk_endpoint() {
  session_.chunk_generation = port_.chunk_generation();
  return port_.chunk_endpoint();
}

template <class Step>
void FabricRail::try_chunk_step(const Step& step) {
  if (session_.chunk_shortages > 0 && Clock::now() < session_.chunks_paused_until) return;
  try {
    step();
  } catch (const Shortage& shortage) {
    if (++session_.chunk_shortages > most_chunk_shortages) return chunk_fault(shortage.what());
    transport_.errors().attempt([] { throw; });
    session_.chunks_paused_until = transport_.errors().retry_time();
    transport_.schedule(*this);
  } catch (const Error& error) {
    chunk_fault(error.what());
  }
}

void FabricRail::exchange_chunk_addresses() {
  if (!is_exchanging_chunk_addresses() || !is_up()) return;
  try_chunk_step([&] {
    if (!session_.peers_chunk_address.empty()) {
      session_.chunk_destination = chunk_endpoint().resolve(session_.peers_chunk_address);
      session_.peers_chunk_address.clear();
    }
    if (!session_.owes_chunk_address) return;
    const std::string address = chunk_endpoint().address();
    send(MessageKind::chunk_address, std::as_bytes(std::span(address)));
    session_.owes_chunk_address = false;
    session_.told_chunk_address = true;
  });
}

Post FabricRail::send_chunk(const ChunkHeader& header, const std::byte* data) {
  const auto lock = transport_.lock();
  if (!is_up()) return Post::failed;
  if (window_is_full() || session_.chunks_out >= most_chunks_out ||
      session_.chunk_bytes_out >= most_chunk_bytes_out) {
    return Post::try_again;
  }
  session_.owes_chunk_address = !session_.told_chunk_address;
  exchange_chunk_addresses();
  Chunk& chunk = session_.chunks.emplace_back();
  chunk.header = header;
  chunk.bytes = {const_cast<std::byte*>(data), header.size};
  chunk.tag = chunk_tag(peer_ticket_, session_.window.next());
  ++session_.chunks_out;
  session_.chunk_bytes_out += header.size;
  send(MessageKind::chunk, std::as_bytes(std::span(&header, 1)));
  post_chunk(chunk);
  transport_.schedule(*this);
  return Post::pending;
}

void FabricRail::on_chunk_announced(std::span<const std::byte> payload) {
  ChunkHeader header;
  if (payload.size() != sizeof header) return break_down("a malformed chunk came");
  std::memcpy(&header, payload.data(), sizeof header);
  std::byte* const destination = transport_.polling_host()->chunk_destination(*this, header);

  Chunk& chunk = session_.chunks.emplace_back();
  chunk.header = header;
  chunk.role = destination != nullptr ? Chunk::Role::receive : Chunk::Role::discard;
  if (destination == nullptr) chunk.copy.resize(header.size);
  chunk.bytes = {destination != nullptr ? destination : chunk.copy.data(), header.size};
  chunk.tag = chunk_tag(ticket_, session_.window.expected() - 1);
  post_chunk(chunk);
  transport_.schedule(*this);
}

void FabricRail::on_chunk_address(std::span<const std::byte> payload) {
  session_.peers_chunk_address.assign(reinterpret_cast<const char*>(payload.data()), payload.size());
  session_.owes_chunk_address = !session_.told_chunk_address;
  exchange_chunk_addresses();
}

void FabricRail::register_chunk(Chunk& chunk) {
  Endpoint& endpoint = chunk_endpoint();
  const bool sending = chunk.role == Chunk::Role::send;
  const auto access = sending ? Endpoint::Access::send : Endpoint::Access::receive;
  try {
    chunk.own_registration = endpoint.register_memory(chunk.bytes, access);
  } catch (const Error&) {
    // Caches register everything for writing, which read-only memory refuses.
    if (!sending) throw;
    chunk.copy.assign(chunk.bytes.begin(), chunk.bytes.end());
    chunk.bytes = chunk.copy;
    chunk.own_registration = endpoint.register_memory(chunk.bytes, access);
  }
  chunk.registration = chunk.own_registration.get();
}

bool FabricRail::post_chunk(Chunk& chunk) {
  const bool sending = chunk.role == Chunk::Role::send;
  if (!is_up() || (sending && !session_.chunk_destination)) return false;
  try_chunk_step([&] {
    if (chunk.registration == nullptr) register_chunk(chunk);
    if (sending) {
      const Post post = chunk_endpoint().send(*session_.chunk_destination, chunk);
      chunk.posted = post != Post::try_again;
      chunk.finished = post == Post::done;
    } else {
      chunk.posted = chunk_endpoint().receive(chunk);
    }
  });
  return chunk.posted;
}

bool FabricRail::serve_chunks() {
  exchange_chunk_addresses();
  bool moved = false;
  for (auto chunk = session_.chunks.begin(); chunk != session_.chunks.end() && is_up();) {
    if (!chunk->posted) moved |= post_chunk(*chunk);
    if (!chunk->finished) {
      ++chunk;
      continue;
    }
    if (chunk->error != nullptr) {
      chunk_fault(chunk->error);
      break;
    }
    chunk->own_registration.reset();
    report(*chunk);
    chunk = session_.chunks.erase(chunk);
    moved = true;
  }
  return moved;
}

void FabricRail::report(const Chunk& chunk) {
  session_.advanced = true;
  chunk_faults_ = session_.chunk_shortages = 0;
  if (chunk.role == Chunk::Role::receive) transport_.polling_host()->chunk_landed(*this, chunk.header);
  if (chunk.role != Chunk::Role::send) return;
  --session_.chunks_out;
  session_.chunk_bytes_out -= chunk.header.size;
  transport_.polling_host()->chunk_sent(*this, chunk.header);
}

// After a few in a row the rail comes back without chunks, and large messages travel as frames.
void FabricRail::chunk_fault(std::string_view cause) {
  ++chunk_faults_;
  session_.chunk_failed = true;
  break_down(fmt::format("a transfer failed: {}", cause));
}

// Returns whether that took a new endpoint: the library held chunks, or its connection cannot be trusted.
bool FabricRail::abandon_chunks() {
  const auto is_held = [](const Chunk& chunk) { return chunk.posted && !chunk.finished; };
  if (!session_.chunk_failed && std::none_of(session_.chunks.begin(), session_.chunks.end(), is_held))
    return false;
  if (uses_chunk_endpoint()) {
    transport_.destroy_chunk_endpoint(
        port_, fmt::format("{} was reset to end a transfer with rank {}", traits_.device, peer_));
  }
  return true;
}

}  // namespace plait::fabric
