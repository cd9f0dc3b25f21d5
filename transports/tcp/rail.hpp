#pragma once

#include <optional>

#include "base/burst_policy.hpp"
#include "transports/tcp/lanes.hpp"

namespace plait::tcp {

// One stream of one link: a connection for frames, and a lane each way once there are chunks. They fail
// together. They also close together, and reopen when there is something to send, while the rail stays up.
class TcpRail final : public Rail, DescriptorBudget::Connection {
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
  bool takes_incoming_lane() const { return phase_ != Phase::closed && !incoming_ && !peers_close_; }
  bool is_draining() const { return phase_ == Phase::draining; }
  // Whether all that the peer sent on the last connection has arrived, and this end sends no more on it.
  bool can_reopen() const { return is_up() && phase_ >= Phase::confirmed; }

  // Marks the rail as broken. The next tick takes it down, since only a poll may tell the host.
  void fail(std::string cause);
  // Queues as much of the chunk as there is room for. Returns whether that was all.
  bool send_in_band(ChunkCopy& chunk);
  // As the host's. They count the chunks too, since a connection may close only when all have arrived.
  void chunk_sent(const ChunkHeader& header);
  std::byte* chunk_destination(const ChunkHeader& header);
  void chunk_landed(const ChunkHeader& header);
  // For a rail that leaves Context::holding.
  void end_holding();
  void say_goodbye();
  // While this is set, epoll need not report arrivals, since every poll calls `receive`.
  void set_read_directly(bool directly);
  // Tells the path what the sockets know. All rails do so before any ticks.
  void examine(Instant now);

  // The rest call the host, so they are for polls only.
  void come_up(const Route& route, std::uint64_t generation, FileDescriptor socket);
  void reopen(std::uint64_t generation, FileDescriptor socket);
  void adopt_lane(bool outgoing, FileDescriptor socket);
  // Reads once, and delivers the frames that are complete. Returns whether anything came.
  bool receive();
  void tick(Instant now);

 private:
  enum class State : std::uint8_t { down, up, broken };
  // Of the connection, in their order. wire.hpp draws the closing.
  enum class Phase : std::uint8_t {
    reopened,  // for something that this end has yet to send, so that no closing can starve it
    open,
    draining,  // takes nothing new, and has chunks to finish
    close_sent,
    confirmed,
    closed,
  };
  // What one connection and its lanes have carried.
  struct Tally {
    std::uint64_t chunks_taken = 0;
    std::uint64_t chunks_pending = 0;
    std::uint64_t chunks_received = 0;
    std::array<std::uint32_t, 3> repairs{};  // for each of `sockets`
  };

  // rail.cpp
  std::byte* room_for(std::size_t size);
  void hold();
  void on_ready();
  void take_record(RecordDecoder::Found kind, std::span<const std::byte> body);
  void on_read_error(int error);
  Duration frame_time();
  void watch_socket();
  void send_queued();
  std::array<int, 3> sockets() const;
  void report_failure();
  void go_down(const std::string& cause);
  void hang_up(bool orderly);

  // rail_connection.cpp
  void open_connection(FileDescriptor socket);
  void release_connection();
  void note_use();
  void note_chunk_received();
  bool is_quiet() const { return examination_ == Instant::max(); }
  void examine_soon();
  bool examine_sockets();
  void end_waits();
  void close_if_idle(Instant now);
  void begin_closing() override;
  void advance_closing();
  bool ask_to_send();
  bool was_ever_used() const { return idle_time_ >= context_.limits.idle_time; }
  void learn_from_pause();
  void keep_reopening(Instant now);

  Context& context_;
  State state_ = State::down;
  Phase phase_ = Phase::closed;
  Watched socket_;
  RecordQueue queue_;
  RecordDecoder decoder_;
  bool blocked_ = false;  // the socket is full
  bool is_read_directly_ = false;
  bool is_holding_ = false;
  bool has_traffic_ = false;  // since the last examination
  BurstPolicy burst_{largest_burst};

  Route route_;
  int stream_;
  Path* path_ = nullptr;
  std::uint64_t generation_ = 0;
  std::string failure_;
  bool peer_said_goodbye_ = false;
  std::unique_ptr<OutgoingLane> outgoing_;
  std::unique_ptr<IncomingLane> incoming_;
  InBandReceiver in_band_;

  DescriptorBudget::Claim claim_;
  Tally tally_;
  Instant examination_ = Instant::max();  // the next one
  Instant last_used_;
  Duration idle_time_{};  // after which the connection closes
  bool must_close_ = false;
  std::optional<CloseRecord> peers_close_;
  bool peer_has_confirmed_ = false;
  bool is_wanted_ = false;  // a send has been refused since the connection began to close
  std::unique_ptr<Dialer> reopener_;
};

}  // namespace plait::tcp
