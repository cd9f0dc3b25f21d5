// A rail comes up when each end has seen its own ticket echoed, or used. A hello with a higher epoch means
// that the other end went down. Time is counted in ticks, which stop while this rank computes or is
// suspended.
#include <algorithm>

#include "base/error.hpp"
#include "base/secret.hpp"
#include "transports/fabric/fabric_transport.hpp"
#include "transports/fabric/hardware.hpp"

namespace plait::fabric {
namespace {

// Giving up chunks takes down every rail of the port, and so may make the peers give up theirs. The rails
// stay down until that wave has passed.
constexpr int rest_after_abandoning_chunks = 3;
constexpr int hellos_a_busy_peer_may_miss = 4;
constexpr int pongs_until_stalled = 80;
constexpr int chunk_faults_allowed = 2;
constexpr std::size_t longest_end_cause = 200;

std::uint32_t random_key() {
  std::uint32_t key = 0;
  fill_random(std::as_writable_bytes(std::span(&key, 1)));
  return key | 1;
}

RailTraits rail_traits(const PortCard& near, const PortCard& far) {
  return {.name = fmt::format("{} -> {}", near.device, far.device),
          .device = near.device,
          .max_frame = near.max_message - sizeof(MessageHeader) - sizeof(FrameSize),
          .latency = std::chrono::nanoseconds(near.latency + far.latency)};
}

}  // namespace

FabricRail::FabricRail(FabricTransport& transport, Port& port, std::uint32_t index, Remote remote)
    : Rail(remote.rank, rail_traits(port.card(), remote.port)),
      transport_(transport),
      port_(port),
      remote_(std::move(remote)),
      ticket_{index, random_key()} {}

void FabricRail::start_connecting() {
  if (state_ != State::unused) return;
  state_ = State::connecting;
  restart_timeout();
  try_to_connect();
}

void FabricRail::restart_timeout() {
  ticks_connecting_ = 0;
  hellos_.reset();
}

void FabricRail::try_to_connect() {
  state_ = State::connecting;
  if (awaits_busy_peer()) --hellos_until_silent_;
  if (is_device_down(traits_.device)) {
    fault_ = fmt::format("{} is down", traits_.device);
    ticks_to_hello_ = 2;
    return;
  }
  ticks_to_hello_ = static_cast<int>(hellos_.next() / tick_length);
  drop_backlog();
  send_hello(make_hello());
}

Hello FabricRail::make_hello(std::string end_cause) const {
  Hello hello{.to_token = remote_.token,
              .from_token = transport_.token(),
              .to_port = remote_.port_index,
              .from_port = port_.index(),
              .from_rank = transport_.rank(),
              .epoch = epoch_,
              .ticket = ticket_,
              .echo = peer_ticket_,
              .port = port_.card(),
              .end_cause = std::move(end_cause)};
  if (chunk_faults_ >= chunk_faults_allowed) hello.port.max_chunk = 0;
  return hello;
}

void FabricRail::send_hello(const Hello& hello) {
  const std::string bytes = encode(hello);
  send(MessageKind::hello, std::as_bytes(std::span(bytes)));
}

void FabricRail::on_hello(const Hello& hello) {
  if (hello.epoch < peer_epoch_) return;
  if (hello.epoch > peer_epoch_ && is_up()) {
    const std::string_view cause =
        hello.end_cause.empty() ? "it lost the rail" : std::string_view(hello.end_cause);
    break_down(fmt::format("rank {} reports: {}", peer_, cause));
  }
  peer_epoch_ = hello.epoch;
  peer_ticket_ = hello.ticket;
  remote_.port.max_chunk = hello.port.max_chunk;
  if (!hello.end_cause.empty() || transport_.is_leaving()) return;

  if (state_ == State::connecting && hello.echo == ticket_) come_up();
  if (state_ == State::up) {
    send(MessageKind::ack);
  } else if (state_ == State::connecting) {
    send_hello(make_hello());
  } else if (state_ == State::unused) {
    start_connecting();
  } else if (transport_.polling_host() == nullptr) {
    send(MessageKind::busy);
  }
}

void FabricRail::on_busy() {
  if (state_ != State::connecting) return;
  hellos_until_silent_ = hellos_a_busy_peer_may_miss;
  restart_timeout();
}

void FabricRail::come_up() {
  state_ = State::up;
  hellos_until_silent_ = 0;
  traits_.max_chunk = std::min(make_hello().port.max_chunk, remote_.port.max_chunk);
  transport_.schedule(*this);
}

void FabricRail::break_down(std::string cause) {
  if (state_ == State::broken) return;
  fault_ = std::move(cause);
  if (!is_up()) return drop_backlog();
  state_ = State::broken;
  if (!session_.heard_goodbye) transport_.note_lost_rail();
  transport_.schedule(*this);
}

void FabricRail::send_failed(std::uint32_t epoch, const char* cause) {
  if (epoch == epoch_) break_down(fmt::format("a send failed: {}", cause));
}

void FabricRail::close() {
  const auto lock = transport_.lock();
  const bool went_down = transport_.errors().attempt([&] {
    break_down("it closed the rail");
    if (state_ == State::broken) go_down();
  });
  if (went_down) return;
  // The transport is broken, and the next poll says so. The library must still let go of the chunks.
  port_.destroy_chunk_endpoint();
  session_.chunks.clear();
  state_ = State::unused;
}

void FabricRail::go_down() {
  drop_backlog();
  ++epoch_;
  ticket_.key = random_key();
  if (!transport_.is_leaving()) tell_of_end();
  ticks_to_hello_ = abandon_chunks() ? rest_after_abandoning_chunks : 1;
  if (was_ever_announced_) restart_timeout();
  session_ = {};
  state_ = State::resting;
}

// The news takes every way there is, since this rail's own may be dead.
void FabricRail::tell_of_end() {
  const Hello news = make_hello(fault_.substr(0, longest_end_cause));
  for (FabricRail* rail : transport_.rails_to(peer_)) {
    if (rail == this ? !is_device_down(traits_.device) : rail->is_up()) rail->send_hello(news);
  }
}

bool FabricRail::serve(Instant now) {
  bool moved = send_backlog(now);
  TransportHost* const host = transport_.polling_host();
  if (host == nullptr) return moved;

  if (is_up() && !std::exchange(session_.announced, true)) {
    was_ever_announced_ = true;
    transport_.reached(peer_);
    host->rail_up(*this);
    moved = true;
  }
  moved |= act_on_early_messages();
  moved |= serve_chunks();
  if (held_ != nullptr) end_burst();
  if (state_ != State::broken) return moved;

  const bool announced = session_.announced;
  const bool orderly = session_.heard_goodbye || transport_.is_leaving();
  const std::string cause = orderly ? "" : fault_;
  go_down();
  if (orderly) state_ = State::unused;
  if (announced) host->rail_down(*this, cause);
  return true;
}

bool FabricRail::needs_service() const {
  return state_ == State::broken || (is_up() && !session_.announced) || held_ != nullptr ||
         !backlog_.empty() || !session_.early.empty() || has_chunks() || is_exchanging_chunk_addresses();
}

bool FabricRail::arm(Wakeups& wakeups, Instant now) const {
  using namespace std::chrono_literals;
  if (state_ == State::broken || (is_up() && !session_.announced) ||
      session_.early.contains(session_.window.expected()))
    return false;
  if (held_ != nullptr) return false;
  // Libraries do not signal that they have room again.
  if (!backlog_.empty()) wakeups.wake_after(std::max<Duration>(next_try_ - now, 100us));
  if (is_exchanging_chunk_addresses()) wakeups.wake_after(DeferredErrors::pause);
  for (const Chunk& chunk : session_.chunks) {
    if (chunk.finished) return false;
    if (!chunk.posted) wakeups.wake_after(1ms);
  }
  return true;
}

void FabricRail::tick() {
  if (is_up()) return check_health();
  if ((state_ != State::connecting && state_ != State::resting) || transport_.is_leaving()) return;
  if (transport_.is_starved()) restart_timeout();
  if (++ticks_connecting_ > transport_.ticks_to_connect() && !was_ever_announced_) {
    break_down(fault_.empty()
                   ? fmt::format("no answer in {} s", to_seconds(transport_.ticks_to_connect() * tick_length))
                   : fault_);
    state_ = State::unused;
  } else if (--ticks_to_hello_ <= 0) {
    try_to_connect();
  }
}

// A peer answers pings even while it computes, so silence means that the path is dead.
void FabricRail::check_health() {
  const bool waiting = session_.window.in_flight() != 0 || has_chunks();
  if (std::exchange(session_.advanced, false) || !waiting || session_.heard_goodbye) {
    session_.silent_ticks = session_.fruitless_pongs = 0;
  } else if (++session_.silent_ticks > 1 && is_device_down(traits_.device)) {
    break_down(fmt::format("{} is down", traits_.device));
  } else if (session_.silent_ticks >= transport_.ticks_to_answer()) {
    break_down(fmt::format("no answer in {} s (PLAIT_FABRIC_TIMEOUT)",
                           to_seconds(session_.silent_ticks * tick_length)));
  } else if (backlog_.empty()) {
    session_.awaits_pong = true;
    send(MessageKind::ping);
  }
}

// The peer polls and the path works, yet nothing advances: the library has lost something without a word.
void FabricRail::on_pong() {
  if (!std::exchange(session_.awaits_pong, false))
    return;  // a peer that was stopped answers many pings at once
  if (std::exchange(session_.chunks_finished_on_port, port_.chunks_finished()) != port_.chunks_finished())
    return;
  if (++session_.fruitless_pongs < pongs_until_stalled) return;
  if (has_chunks()) return chunk_fault("it makes no progress");
  break_down("a message was lost");
}

bool FabricRail::leave(bool skips_last_ack) {
  if (!is_up()) return true;
  send_held_frames();
  if (!std::exchange(session_.said_goodbye, true)) send(MessageKind::goodbye);
  return session_.heard_goodbye && (skips_last_ack || session_.window.in_flight() == 0);
}

}  // namespace plait::fabric
