#pragma once

#include <optional>

#include "base/burst_policy.hpp"
#include "transports/tcp/lanes.hpp"
#include "transports/tcp/liveness.hpp"
#include "transports/tcp/records.hpp"

namespace plait::tcp {

// One stream of one link: a connection for frames, and a lane each way once there are chunks. They fail
// together.
class TcpRail final : public Rail {
 public:
  TcpRail(Context& context, int peer, Route route, int stream);

  std::byte* reserve(std::size_t size) override;
  bool commit(std::size_t size) override;
  void flush() override;
  Post send_chunk(const ChunkHeader& header, const std::byte* data) override;
  void close() override;

  const Route& route() const { return route_; }
  int stream() const { return stream_; }
  std::uint64_t generation() const { return generation_; }
  bool is_up() const { return state_ == State::up; }
  bool peer_said_goodbye() const { return peer_said_goodbye_; }
  bool lacks_incoming_lane() const { return !incoming_; }

  // Marks the rail as broken. The next tick takes it down, since only a poll may tell the host.
  void fail(std::string cause);
  // Queues as much of the chunk as there is room for. Returns whether that was all.
  bool send_in_band(ChunkCopy& chunk);
  // Flushes a rail that leaves Context::holding.
  void end_holding();
  void say_goodbye();
  // While this is set, epoll need not report arrivals, since every poll calls `receive`.
  void set_read_directly(bool directly);

  // The rest call the host, so they are for polls only.
  void come_up(const Route& route, std::uint64_t generation, FileDescriptor socket);
  void adopt_lane(bool outgoing, FileDescriptor socket);
  // Reads once, and delivers the frames that are complete. Returns whether anything came.
  bool receive();
  void tick(Instant now);

 private:
  enum class State : std::uint8_t { down, up, broken };

  void on_ready();
  Duration frame_time();
  void watch_socket();
  void send_queued();
  std::array<int, 3> sockets() const;
  void report_failure();
  void go_down(const std::string& cause);
  void hang_up(bool orderly);

  Context& context_;
  State state_ = State::down;
  Watched socket_;
  RecordQueue queue_;
  RecordDecoder decoder_;
  bool blocked_ = false;  // the socket is full
  bool is_read_directly_ = false;
  bool is_holding_ = false;
  BurstPolicy burst_;

  Route route_;
  int stream_;
  std::uint64_t generation_ = 0;
  std::string failure_;
  bool peer_said_goodbye_ = false;
  std::optional<Liveness> liveness_;
  std::unique_ptr<OutgoingLane> outgoing_;
  std::unique_ptr<IncomingLane> incoming_;
  InBandReceiver in_band_;
};

}  // namespace plait::tcp
