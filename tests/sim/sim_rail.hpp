#pragma once

#include <list>

#include "tests/sim/fabric.hpp"

namespace plait::sim {

class SimTransport;

inline constexpr int memory_link = -1;

// One end of a simulated connection. A chunk reads the sender's memory when it leaves, and writes the
// receiver's in two halves, so that a failure can fall in between and a careless engine corrupts data.
class SimRail final : public Rail {
 public:
  SimRail(SimTransport& transport, int peer, int link, const LinkModel& model);

  static void join(SimRail& one, SimRail& other);

  std::byte* reserve(std::size_t size) override;
  bool commit(std::size_t size) override;
  void flush() override;
  Post send_chunk(const ChunkHeader& header, const std::byte* data) override;
  bool read_peer(std::span<std::byte> to, std::uint64_t address) override;
  bool write_peer(std::span<const std::byte> from, std::uint64_t address) override;
  void close() override;

  int link() const { return link_; }
  // Nothing sent from now on arrives. Each end goes down within `notice`; until then it may still receive.
  void break_connection(double notice);
  // Brings both ends up, once both are down and the link is whole.
  void reconnect();

 private:
  using Bytes = std::shared_ptr<std::vector<std::byte>>;

  struct Passage {
    double leaves;   // the last byte
    double arrives;  // the last byte
  };

  Passage transmit(std::size_t size);
  void send_frame(const Bytes& frame);
  void chunk_leaves(const ChunkHeader& header, const Bytes& bytes, double arrival);
  // Runs `action` in this end's poll at `time`, unless the end has gone down by then.
  void later(double time, std::function<void()> action);
  void arrives_later(double time, std::function<void()> action);
  Port& port() const;
  bool link_is_whole() const;
  void go_down();

  SimTransport& transport_;
  Fabric& fabric_;
  const LinkModel& model_;
  int link_;
  SimRail* other_ = nullptr;
  bool up_ = false;
  bool broken_ = false;
  int life_ = 0;             // counts the times that this end went down
  double last_arrival_ = 0;  // once broken: what would arrive later is lost

  Bytes reserved_;
  std::vector<Bytes> held_;
  std::size_t frame_bytes_in_flight_ = 0;
  int chunks_in_hand_ = 0;
  double last_frame_arrival_ = 0;
  bool wants_room_ = false;
};

}  // namespace plait::sim
