// A lane is a connection that carries one rail's chunks in one direction. Frames therefore never wait behind
// chunks, and sending and receiving never meet at a socket's lock.
//
// If either end has no descriptor for a lane, chunks go in band, among the frames, until it has.
#pragma once

#include <deque>

#include "transports/tcp/dialer.hpp"

namespace plait::tcp {

class OutgoingLane {
 public:
  // Starts to dial. Chunks queue until `adopt`.
  OutgoingLane(Context& context, TcpRail& rail);
  ~OutgoingLane();

  int socket() const { return socket_.get(); }
  void tick(Instant now);
  void adopt(FileDescriptor socket);
  Post send(const ChunkHeader& header, const std::byte* data);
  // For polls, whenever the rail's frame connection may have room.
  void send_in_band();

 private:
  void dial(Instant now);
  void on_room();
  void on_work_ended();
  void schedule();
  bool suits_thread(const ChunkHeader& header);
  void limit_unsent_bytes(std::uint32_t chunk_size);

  Context& context_;
  TcpRail& rail_;
  Dialer dialer_;
  Watched socket_;
  std::uint64_t sleeps_seen_ = context_.sleeps;
  int unsent_limit_ = 0;
  Instant created_ = Clock::now();
  bool is_overdue_ = false;  // until `adopt`
  std::optional<ChunkCopy> in_band_;
  BulkThread* thread_ = nullptr;
  std::deque<std::shared_ptr<WorkItem>> work_items_;  // with the thread, and ahead of the queue
  std::deque<ChunkCopy> queue_;
};

class InBandReceiver {
 public:
  // False if the part is malformed.
  bool take(TcpRail& rail, std::span<const std::byte> part);

 private:
  ChunkCopy chunk_ = ChunkCopy::incoming();
};

class IncomingLane {
 public:
  IncomingLane(Context& context, TcpRail& rail, FileDescriptor socket);
  ~IncomingLane();

  int socket() const { return socket_.get(); }

 private:
  void on_bytes();
  bool read_header();
  void await_batch();
  bool suits_thread();
  void hand_over();
  void finish(bool by_thread);

  Context& context_;
  TcpRail& rail_;
  Watched socket_;
  BulkThread* thread_ = nullptr;
  std::shared_ptr<WorkItem> work_item_;  // has the chunk while a thread reads it
  ChunkCopy chunk_ = ChunkCopy::incoming();
  int awaited_bytes_ = 1;  // until the socket counts as readable
};

}  // namespace plait::tcp
