#include "transports/tcp/lanes.hpp"

#include <linux/tcp.h>
#include <netinet/in.h>

#include <utility>

#include "transports/tcp/rail.hpp"
#include "transports/tcp/socket.hpp"

namespace plait::tcp {
namespace {

// Enough to keep a fast link busy across a wake-up.
constexpr std::uint32_t least_unsent_limit = 256 * 1024;
// One to copy and one to follow it. The engine can still give later ones to whichever rail is then quickest.
constexpr std::size_t most_chunks_in_hand = 2;
constexpr std::size_t smallest_batch = 64 * 1024;
constexpr int most_lane_attempts = 8;
// A peer that cannot accept the connection looks like one that computes.
constexpr std::chrono::seconds wait_for_peer_to_accept{1};

}  // namespace

OutgoingLane::OutgoingLane(Context& context, TcpRail& rail)
    : context_(context),
      rail_(rail),
      dialer_(context, rail.route()),
      socket_(context.poller, [this] { on_room(); }) {
  dial(created_);
}

OutgoingLane::~OutgoingLane() {
  for (const std::shared_ptr<WorkItem>& item : work_items_) thread_->withdraw(*item);
}

void OutgoingLane::tick(Instant now) {
  if (socket() >= 0) return;
  if (dialer_.attempts_in_vain() >= most_lane_attempts && !dialer_.awaits_peer() && !dialer_.is_starved()) {
    return rail_.fail("No connection for large messages to " + dialer_.report());
  }
  dial(now);
  is_overdue_ |= dialer_.is_starved() || (now - created_ >= wait_for_peer_to_accept && dialer_.awaits_peer());
  send_in_band();
}

void OutgoingLane::dial(Instant now) {
  dialer_.keep_trying(now, rail_.peer(), Purpose::chunks, rail_.stream(), rail_.generation());
}

void OutgoingLane::send_in_band() {
  while (in_band_ || (is_overdue_ && !queue_.empty())) {
    if (!in_band_) {
      in_band_ = queue_.front();
      queue_.pop_front();
    }
    if (!rail_.send_in_band(*in_band_)) return;
    rail_.chunk_sent(std::exchange(in_band_, std::nullopt)->header());
  }
}

void OutgoingLane::adopt(FileDescriptor socket) {
  set_socket_option(socket.get(), SOL_SOCKET, SO_KEEPALIVE, 0);
  allow_pacing_if_far(socket.get(), context_.congestion_control);
  socket_.open(std::move(socket), 0);
  is_overdue_ = false;
  limit_unsent_bytes(least_unsent_limit);
  schedule();
}

// A writer that sleeps lets the kernel hold a whole chunk, and so wakes less often. One that polls does
// better with little, which stays in the cache.
void OutgoingLane::limit_unsent_bytes(std::uint32_t chunk_size) {
  const bool has_slept = std::exchange(sleeps_seen_, context_.sleeps) != context_.sleeps;
  const int limit = int(std::max(has_slept ? chunk_size : 0, least_unsent_limit));
  if (socket() >= 0 && std::exchange(unsent_limit_, limit) != limit)
    set_socket_option(socket(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, limit);
}

Post OutgoingLane::send(const ChunkHeader& header, const std::byte* data) {
  if (queue_.size() + work_items_.size() >= most_chunks_in_hand) return Post::try_again;
  limit_unsent_bytes(header.size);
  ChunkCopy chunk = ChunkCopy::outgoing(header, data);
  if (socket() >= 0 && queue_.empty() && work_items_.empty() && !suits_thread(header)) {
    chunk.advance(socket());
    if (chunk.is_complete()) {
      context_.bulk_threads.note_complete(chunk, false);
      return Post::done;
    }
  }
  queue_.push_back(chunk);
  if (is_overdue_) context_.alarm.ring_now();
  schedule();
  return Post::pending;
}

bool OutgoingLane::suits_thread(const ChunkHeader& header) {
  if (!context_.bulk_threads.should_take(header)) return false;
  if (thread_ == nullptr) thread_ = context_.bulk_threads.assign(true);
  return thread_ != nullptr;
}

// Decides who goes on with the queue. While the thread has the socket, it gets small chunks too. Once threads
// have stopped helping, the queue waits for it to give the socket back.
void OutgoingLane::schedule() {
  if (socket() < 0) return;
  while (!queue_.empty() &&
         (work_items_.empty() ? suits_thread(queue_.front().header()) : context_.bulk_threads.are_in_use())) {
    work_items_.push_back(std::make_shared<WorkItem>(socket(), queue_.front(), [this] { on_work_ended(); }));
    queue_.pop_front();
    thread_->give(work_items_.back());
  }
  socket_.watch_for(queue_.empty() || !work_items_.empty() ? 0U : EPOLLOUT);
}

void OutgoingLane::on_room() {
  ChunkCopy& chunk = queue_.front();
  chunk.advance(socket());
  if (chunk.error() != 0) return rail_.fail(failure_text(chunk.error()));
  if (!chunk.is_complete()) return;
  context_.bulk_threads.note_complete(chunk, false);
  const ChunkHeader header = chunk.header();
  queue_.pop_front();
  schedule();
  rail_.chunk_sent(header);
}

void OutgoingLane::on_work_ended() {
  const ChunkCopy chunk = work_items_.front()->copy;
  work_items_.pop_front();
  if (chunk.error() != 0) return rail_.fail(failure_text(chunk.error()));
  context_.bulk_threads.note_complete(chunk, true);
  schedule();
  rail_.chunk_sent(chunk.header());
}

bool InBandReceiver::take(TcpRail& rail, std::span<const std::byte> part) {
  if (part.size() > chunk_.part_left()) return false;
  const bool had_header = chunk_.has_header();
  chunk_.copy_from(part);
  if (!chunk_.has_header()) return true;
  if (chunk_.header().size > max_chunk) return false;
  if (!had_header) chunk_.place_body(rail.chunk_destination(chunk_.header()));
  if (!chunk_.is_complete()) return true;
  const ChunkCopy chunk = std::exchange(chunk_, ChunkCopy::incoming());
  if (chunk.has_place()) rail.chunk_landed(chunk.header());
  return true;
}

IncomingLane::IncomingLane(Context& context, TcpRail& rail, FileDescriptor socket)
    : context_(context), rail_(rail), socket_(context.poller, [this] { on_bytes(); }) {
  socket_.open(std::move(socket), EPOLLIN);
}

IncomingLane::~IncomingLane() {
  if (work_item_) thread_->withdraw(*work_item_);
}

void IncomingLane::on_bytes() {
  if (!chunk_.has_header()) {
    if (!read_header()) return;
    if (suits_thread()) return hand_over();
  }
  if (!chunk_.is_complete()) chunk_.advance(socket());
  await_batch();
  finish(false);
}

// A reader that takes each packet as it comes is woken too often if it sleeps, and holds the socket's lock
// against the next packet if it polls. The batch is not all that is left, so that the end arrives while the
// rest is being copied.
void IncomingLane::await_batch() {
  const std::size_t most_of_rest = chunk_.bytes_left() / 4 * 3;
  const int batch = most_of_rest >= smallest_batch && can_await_batches() ? int(most_of_rest) : 1;
  if (std::exchange(awaited_bytes_, batch) != batch)
    set_socket_option(socket(), SOL_SOCKET, SO_RCVLOWAT, batch);
}

// Returns whether the body is next.
bool IncomingLane::read_header() {
  chunk_.advance(socket());
  if (chunk_.error() == 0 && !chunk_.has_header()) return false;
  if (chunk_.error() != 0 || chunk_.header().size > max_chunk) {
    socket_.watch_for(0);
    rail_.fail(chunk_.error() != 0 ? failure_text(chunk_.error()) : "The peer sent a malformed chunk");
    return false;
  }
  chunk_.place_body(rail_.chunk_destination(chunk_.header()));
  return true;
}

bool IncomingLane::suits_thread() {
  if (!chunk_.has_place() || !context_.bulk_threads.should_take(chunk_.header())) return false;
  if (thread_ == nullptr) thread_ = context_.bulk_threads.assign(false);
  return thread_ != nullptr;
}

void IncomingLane::hand_over() {
  socket_.watch_for(0);
  work_item_ = std::make_shared<WorkItem>(socket(), chunk_, [this] {
    chunk_ = std::exchange(work_item_, nullptr)->copy;
    socket_.watch_for(EPOLLIN);
    finish(true);
  });
  thread_->give(work_item_);
}

void IncomingLane::finish(bool by_thread) {
  if (chunk_.error() != 0) return rail_.fail(failure_text(chunk_.error()));
  if (!chunk_.is_complete()) return;
  const ChunkCopy chunk = std::exchange(chunk_, ChunkCopy::incoming());
  if (!chunk.has_place()) return;
  context_.bulk_threads.note_complete(chunk, by_thread);
  rail_.chunk_landed(chunk.header());
}

}  // namespace plait::tcp
