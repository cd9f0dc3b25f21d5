// The engine's frames. Where each message costs a system call, those of a burst share a message.
#include <cstring>

#include "base/error.hpp"
#include "transports/fabric/fabric_transport.hpp"

namespace plait::fabric {
namespace {

std::size_t room_for_frame(std::size_t size) {
  return sizeof(FrameSize) + (size + sizeof(FrameSize) - 1) / sizeof(FrameSize) * sizeof(FrameSize);
}

}  // namespace

std::byte* FabricRail::reserve(std::size_t size) {
  const auto lock = transport_.lock();
  std::byte* room = nullptr;
  transport_.errors().attempt([&] { room = room_for(size); });
  return room;
}

std::byte* FabricRail::room_for(std::size_t size) {
  if (held_ != nullptr && held_->bytes.size() + room_for_frame(size) > port_.card().max_message)
    send_held_frames();
  if (!is_up() || (held_ == nullptr && window_is_full())) return nullptr;
  try {
    reserved_ = held_ != nullptr ? std::exchange(held_, nullptr) : &take_buffer(0);
    return reserved_->bytes.data() + reserved_->bytes.size() + sizeof(FrameSize);
  } catch (const Error& error) {
    // With messages under way, their buffers will come back.
    if (session_.window.in_flight() == 0) break_down(error.what());
    return nullptr;
  }
}

bool FabricRail::commit(std::size_t size) {
  const auto lock = transport_.lock();
  bool is_held = false;
  transport_.errors().attempt([&] { is_held = add_frame(size); });
  return is_held;
}

bool FabricRail::add_frame(std::size_t size) {
  held_ = std::exchange(reserved_, nullptr);
  const std::size_t start = held_->bytes.size();
  const FrameSize frame_size = size;
  held_->bytes = {held_->bytes.data(), start + room_for_frame(size)};
  std::memcpy(&held_->bytes[start], &frame_size, sizeof frame_size);

  const bool shares = port_.pays_per_message();
  if (shares &&
      burst_.holds(start == sizeof(MessageHeader), held_->bytes.size(), transport_.polls(), Clock::now)) {
    transport_.schedule(*this);
    return true;
  }
  send_held_frames();
  if (shares) burst_.sent(transport_.polls(), Clock::now());
  return !backlog_.empty();
}

void FabricRail::flush() {
  const auto lock = transport_.lock();
  transport_.errors().attempt([&] { end_burst(); });
}

void FabricRail::end_burst() {
  send_held_frames();
  burst_.flushed(Clock::now);
}

void FabricRail::send_held_frames() {
  if (held_ != nullptr) send(MessageKind::frames, *std::exchange(held_, nullptr));
}

void FabricRail::on_frames(std::span<const std::byte> payload) {
  transport_.frames_come_from(port_);
  while (!payload.empty() && is_up()) {
    FrameSize size = 0;
    if (payload.size() >= sizeof size) std::memcpy(&size, payload.data(), sizeof size);
    if (size > payload.size() || room_for_frame(size) > payload.size())
      return break_down("a malformed frame came");
    transport_.polling_host()->frame_arrived(*this, payload.subspan(sizeof size, size));
    payload = payload.subspan(room_for_frame(size));
  }
}

}  // namespace plait::fabric
