#include "engine/peers/attachment.hpp"

#include "engine/engine_core.hpp"
#include "engine/protocols/eager.hpp"

namespace plait {

Attachment::Attachment(EngineCore& engine, Domain& domain, std::string name)
    : engine_(engine), domain_(domain), carrier{std::move(name), int(domain.carriers.size())} {}

SharedMemory* Attachment::shared_memory() {
  SharedMemory* by_rank = transport->shared_memory();
  return by_rank != nullptr && domain_.is_joined() ? this : by_rank;
}

std::unique_ptr<SharedRegion> Attachment::create(std::uint64_t key, std::size_t size,
                                                 std::span<const int> peers) {
  std::vector<int> ranks(peers.begin(), peers.end());
  for (int& rank : ranks) rank = domain_.rank_of(rank);
  return transport->shared_memory()->create(key, size, ranks);
}

std::unique_ptr<SharedRegion> Attachment::attach(int owner, std::uint64_t key) {
  return transport->shared_memory()->attach(domain_.rank_of(owner), key);
}

void Attachment::wake(int peer) { transport->shared_memory()->wake(domain_.rank_of(peer)); }

int Attachment::rank() const { return domain_.book.rank(); }
int Attachment::size() const { return domain_.book.size(); }
std::string_view Attachment::host_name(int rank) const { return domain_.book.host_name(rank); }

bool Attachment::is_local(int rank) const {
  return domain_.book.host_of(rank) == domain_.book.host_of(domain_.book.rank());
}

std::string_view Attachment::address_of(int rank) const {
  return domain_.book.address_of(rank, carrier.name);
}
std::span<const std::byte, 32> Attachment::secret() const { return domain_.book.secret().bytes(); }
std::string_view Attachment::setting(std::string_view name) const { return engine_.job().setting(name); }
bool Attachment::sleepers_fence_for_all() const { return domain_.book.sleepers_fence_for_all(); }
int Attachment::bulk_threads() const { return engine_.job().bulk_threads(); }

void Attachment::warn(std::string_view message) {
  unless_out_of_memory([&] { engine_.job().warn(message); });
}

std::thread Attachment::start_thread(std::function<void()> body) {
  return engine_.job().start_thread(std::move(body));
}

void Attachment::rail_up(Rail& rail) {
  const int peer = domain_.peer_of(rail.peer());
  try {
    engine_.peers().record_of(peer).rail_up(carrier, rail);
  } catch (const std::bad_alloc&) {
    engine_.peers().give_up_for_want_of_memory(peer);
    send_goodbye(rail);
  }
}

void Attachment::rail_down(Rail& rail, std::string_view cause) {
  if (RailState* state = state_of(rail)) state->link.rail_down(*state, cause);
}

void Attachment::unreachable(int rank, std::string_view cause) {
  const int peer = domain_.peer_of(rank);
  try {
    Peer& record = engine_.peers().record_of(peer);
    record.attempt([&] { record.unreachable(carrier, cause); });
  } catch (const std::bad_alloc&) {
    engine_.peers().give_up_for_want_of_memory(peer);
  }
}

// The whole way of a small message, from the transport to its receive, is this one function.
void Attachment::frame_arrived(Rail& rail, Frame frame) {
  RailState* state = state_of(rail);
  if (state == nullptr) [[unlikely]]
    return;
  Peer& peer = Peer::of(state->link);
  peer.attempt([&]() __attribute__((always_inline)) {
    frame = peer.accept(*state, frame);
    if (frame.empty()) return;
    const auto type = read_header<FrameType>(frame);
    if (type == frame_type_of<EagerFrame>) [[likely]] {
      EagerProtocol::message_arrived(engine_, peer, frame);
    } else if (type < first_protocol_frame) {
      peer.own_frame_arrived(*state, frame);
    } else {
      engine_.protocols().dispatch(peer, frame);
    }
  });
}

std::byte* Attachment::chunk_destination(Rail& rail, const ChunkHeader& header) {
  std::byte* destination = nullptr;
  if (RailState* state = state_of(rail))
    state->link.attempt([&] { destination = state->link.receiver().chunk_destination(*state, header); });
  return destination;
}

void Attachment::chunk_landed(Rail& rail, const ChunkHeader& header) {
  RailState& state = *state_of(rail);
  state.link.attempt([&] { state.link.receiver().chunk_landed(state, header); });
}

void Attachment::chunk_sent(Rail& rail, const ChunkHeader& header) {
  RailState& state = *state_of(rail);
  state.link.attempt([&] { state.link.sender().chunk_sent(state, header); });
}

}  // namespace plait
