#pragma once

#include <memory>
#include <string>

#include "engine/link/rail_state.hpp"
#include "plait/transport.hpp"

namespace plait {

class EngineCore;
struct Domain;

// Joins one transport to the engine. It turns the transport's ranks into peers, and lets no exception back
// into it: a fault fails the link that it is about.
class Attachment final : public TransportHost, private SharedMemory {
 public:
  Attachment(EngineCore& engine, Domain& domain, std::string name);

  // That of the transport, for peers in place of its ranks. Null if it offers none.
  SharedMemory* shared_memory();

  int rank() const override;
  int size() const override;
  std::string_view host_name(int rank) const override;
  bool is_local(int rank) const override;
  std::string_view address_of(int rank) const override;
  std::span<const std::byte, 32> secret() const override;
  std::string_view setting(std::string_view name) const override;
  void warn(std::string_view message) override;
  bool sleepers_fence_for_all() const override;
  int bulk_threads() const override;
  std::thread start_thread(std::function<void()> body) override;

  void rail_up(Rail& rail) override;
  void rail_down(Rail& rail, std::string_view cause) override;
  void unreachable(int rank, std::string_view cause) override;
  void frame_arrived(Rail& rail, std::span<const std::byte> frame) override;
  std::byte* chunk_destination(Rail& rail, const ChunkHeader& header) override;
  void chunk_landed(Rail& rail, const ChunkHeader& header) override;
  void chunk_sent(Rail& rail, const ChunkHeader& header) override;

 private:
  std::unique_ptr<SharedRegion> create(std::uint64_t key, std::size_t size,
                                       std::span<const int> peers) override;
  std::unique_ptr<SharedRegion> attach(int owner, std::uint64_t key) override;
  void wake(int peer) override;

  EngineCore& engine_;
  Domain& domain_;

 public:
  Carrier carrier;
  std::unique_ptr<Transport> transport;  // last, since it may use the rest while it is destroyed
};

}  // namespace plait
