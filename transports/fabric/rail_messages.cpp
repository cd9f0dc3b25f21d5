// Numbered messages. The window bounds what a library must hold for a peer that computes.
#include <algorithm>
#include <cstring>

#include "base/error.hpp"
#include "transports/fabric/fabric_transport.hpp"

namespace plait::fabric {
namespace {

constexpr int message_window = 64;

}  // namespace

bool FabricRail::window_is_full() const { return session_.window.in_flight() >= message_window; }

MessageBuffer& FabricRail::take_buffer(std::size_t payload_size) {
  const std::size_t size = sizeof(MessageHeader) + payload_size;
  if (size > port_.card().max_message) fail("a message of {} bytes is too long for {}", size, traits_.device);
  MessageBuffer& buffer = port_.take_buffer(size);
  buffer.sender = this;
  buffer.epoch = epoch_;
  return buffer;
}

void FabricRail::send(MessageKind kind, std::span<const std::byte> payload) {
  try {
    MessageBuffer& buffer = take_buffer(payload.size());
    std::copy(payload.begin(), payload.end(), buffer.payload());
    send(kind, buffer);
  } catch (const Error& error) {
    break_down(error.what());
  }
}

void FabricRail::send(MessageKind kind, MessageBuffer& buffer) {
  buffer.header() = {peer_ticket_, kind, session_.window.next(), session_.window.expected()};
  if (kind >= MessageKind::frames) session_.window.mark_sent();
  if (kind != MessageKind::hello) session_.acknowledgments_owed = 0;

  if (backlog_.empty()) {
    try {
      if (try_send(buffer)) return;
    } catch (const Error& error) {
      port_.give_back(buffer);
      return break_down(error.what());
    }
    refused_since_ = Clock::now();
    next_try_ = refused_since_ + std::exchange(shortage_pause_, {});
    transport_.schedule(*this);
  }
  backlog_.push_back(&buffer);
}

bool FabricRail::try_send(MessageBuffer& buffer) {
  try {
    if (!destination_) destination_ = port_.resolve(remote_.port.address);
    return port_.try_send(*destination_, buffer);
  } catch (const Shortage&) {
    transport_.errors().attempt([] { throw; });
    shortage_pause_ = DeferredErrors::pause;
    return false;
  }
}

bool FabricRail::send_backlog(Instant now) {
  if (backlog_.empty() || now < next_try_) return false;
  bool moved = false;
  try {
    for (; !backlog_.empty() && try_send(*backlog_.front()); moved = true) backlog_.pop_front();
  } catch (const Error& error) {
    drop_backlog();
    break_down(error.what());
  }
  // Each refused send may start a new attempt to connect, so a long refusal is tested ever more rarely.
  if (moved) refused_since_ = now;
  next_try_ = now + std::max((now - refused_since_) / 8, std::exchange(shortage_pause_, {}));
  return moved;
}

void FabricRail::drop_backlog() {
  for (MessageBuffer* buffer : backlog_) port_.give_back(*buffer);
  backlog_.clear();
  if (held_ != nullptr) port_.give_back(*std::exchange(held_, nullptr));
}

void FabricRail::on_message(const MessageHeader& header, std::span<const std::byte> payload) {
  if (header.ticket != ticket_) return;
  if (header.kind == MessageKind::busy) return on_busy();
  if (state_ == State::connecting) come_up();
  if (!is_up()) return;

  session_.silent_ticks = 0;
  session_.advanced |= session_.window.acknowledge(header.expected) > 0;
  const bool polling = transport_.polling_host() != nullptr;
  if (header.kind == MessageKind::ping) return send(polling ? MessageKind::pong : MessageKind::ack);
  if (header.kind == MessageKind::pong) return on_pong();
  if (header.kind == MessageKind::ack) return;

  const int ahead = session_.window.ahead_of_expected(header.number);
  if (ahead == 0 && polling && session_.announced) return act_on(header.kind, payload);
  if (ahead < 0 || ahead > 2 * message_window) return break_down("a message came with a wrong number");
  session_.early[header.number] = {header.kind, {payload.begin(), payload.end()}};
  transport_.schedule(*this);
}

bool FabricRail::act_on_early_messages() {
  bool moved = false;
  while (is_up() && !session_.early.empty()) {
    const auto message = session_.early.extract(session_.window.expected());
    if (!message) break;
    act_on(message.mapped().first, message.mapped().second);
    moved = true;
  }
  return moved;
}

void FabricRail::act_on(MessageKind kind, std::span<const std::byte> payload) {
  session_.window.mark_received();
  ++session_.acknowledgments_owed;
  switch (kind) {
    case MessageKind::frames:
      on_frames(payload);
      break;
    case MessageKind::chunk:
      on_chunk_announced(payload);
      break;
    case MessageKind::chunk_address:
      on_chunk_address(payload);
      break;
    case MessageKind::goodbye:
      session_.heard_goodbye = true;
      return send(MessageKind::ack);
    default:
      return break_down("a message of an unknown kind came");
  }
  if (is_up() && session_.acknowledgments_owed >= message_window / 2) send(MessageKind::ack);
}

}  // namespace plait::fabric
