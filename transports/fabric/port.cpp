#include "transports/fabric/port.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/valgrind.hpp"
#include "transports/fabric/hardware.hpp"

namespace plait::fabric {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t posted_receives = 64;
constexpr std::size_t buffers_per_slab = 32;
constexpr auto stays_warm_for = 2ms;
constexpr auto cold_poll_interval = 50us;

// A far port must seem so much slower that the engine moves small messages off it.
std::uint32_t latency_share(const std::string& device) {
  return (is_rdma_device(device) ? 1'000 : 10'000) * (is_device_far(device) ? 2 : 1);
}

}  // namespace

Port::Port(std::unique_ptr<Device> device, std::uint32_t index, bool may_lock_memory)
    : device_(std::move(device)), index_(index), messages_{device_->open(Device::Traffic::messages)} {
  const Device::Traits& traits = device_->traits();
  const bool zero_copy = may_lock_memory || !traits.locks_memory;
  card_ = {
      .device = traits.name,
      .protocol = traits.protocol + link_layer_of(traits.name),
      .subnet = subnet_of(traits.name),
      .address = messages_.endpoint->address(),
      .max_message = static_cast<std::uint32_t>(traits.max_message / sizeof(FrameSize) * sizeof(FrameSize)),
      .max_chunk = static_cast<std::uint32_t>(zero_copy ? std::min(traits.max_transfer, largest_chunk) : 0),
      .latency = latency_share(traits.name),
      .host_only = traits.host_only};
  while (to_post_.size() < posted_receives) to_post_.push_back(&take_buffer(card_.max_message));
  add_buffers();
  post_receives();
}

void Port::add_buffers() {
  const std::size_t size = card_.max_message;
  Slab slab{std::make_unique_for_overwrite<std::byte[]>(buffers_per_slab * size)};
  const std::span memory(slab.memory.get(), buffers_per_slab * size);
  slab.registration = messages_.endpoint->register_memory(memory, Endpoint::Access::both);
  const Registration* const registration = slabs_.emplace_back(std::move(slab)).registration.get();
  free_.reserve(slabs_.capacity() * buffers_per_slab);  // so that give_back never allocates
  for (std::size_t i = 0; i < buffers_per_slab; ++i) {
    MessageBuffer& buffer = buffers_.emplace_back();
    buffer.bytes = memory.subspan(i * size, size);
    buffer.registration = registration;
    give_back(buffer);
  }
}

MessageBuffer& Port::take_buffer(std::size_t size) {
  if (free_.empty()) add_buffers();
  MessageBuffer& buffer = *free_.back();
  free_.pop_back();
  buffer.bytes = {buffer.bytes.data(), size};
  return buffer;
}

bool Port::try_send(Endpoint::Destination destination, MessageBuffer& buffer) {
  messages_.last_used = messages_.last_polled;
  mark_as_written(buffer.bytes);  // or valgrind would blame the library for sending padding
  const Post post = messages_.endpoint->send(destination, buffer);
  if (post == Post::done) give_back(buffer);
  return post != Post::try_again;
}

void Port::post_receives() {
  try {
    while (!to_post_.empty() && messages_.endpoint->receive(*to_post_.back())) to_post_.pop_back();
  } catch (const Error&) {
    return;  // if it lasts, the port goes silent, and its rails fail over
  }
}

Endpoint& Port::chunk_endpoint() {
  if (!chunks_.endpoint) chunks_.endpoint = device_->open(Device::Traffic::chunks);
  return *chunks_.endpoint;
}

void Port::destroy_chunk_endpoint() {
  chunks_.endpoint.reset();
  ++chunk_generation_;
}

[[gnu::always_inline]] inline std::span<const Completion> Port::Lane::poll(Instant now, bool thorough) {
  if (!thorough && now - last_used > stays_warm_for && now - last_polled < cold_poll_interval) return {};
  last_polled = now;
  const std::span<const Completion> completions = endpoint->poll();
  if (!completions.empty()) last_used = now;
  return completions;
}

bool Port::poll_messages(PortListener& listener, Instant now, bool thorough) {
  post_receives();  // not earlier, so that an answer to the last message did not wait for it
  const std::span<const Completion> completions = messages_.poll(now, thorough);
  for (const auto& [operation, size, error] : completions) {
    auto& buffer = static_cast<MessageBuffer&>(*operation);
    if (buffer.sender != nullptr) {
      if (error != nullptr) listener.send_failed(*buffer.sender, buffer.epoch, error);
      give_back(buffer);
      continue;
    }
    to_post_.push_back(&buffer);
    // A failed receive names no sender. Its rail notices the gap.
    if (error != nullptr || size < sizeof(MessageHeader)) continue;
    mark_as_written(buffer.bytes.first(size));
    listener.message_arrived(buffer.header(), {buffer.payload(), size - sizeof(MessageHeader)});
  }
  return !completions.empty();
}

bool Port::poll_chunks(Instant now, bool thorough) {
  if (!chunks_.endpoint) return false;
  const std::span<const Completion> completions = chunks_.poll(now, thorough);
  for (const Completion& completion : completions) {
    auto& chunk = static_cast<ChunkOperation&>(*completion.operation);
    chunk.finished = true;
    chunk.error = completion.error;
    ++chunks_finished_;
  }
  return !completions.empty();
}

bool Port::arm(Wakeups& wakeups) {
  post_receives();
  return messages_.endpoint->arm(wakeups) && (!chunks_.endpoint || chunks_.endpoint->arm(wakeups));
}

}  // namespace plait::fabric
