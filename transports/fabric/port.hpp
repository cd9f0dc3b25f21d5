#pragma once

#include <deque>

#include "base/clock.hpp"
#include "transports/fabric/endpoint.hpp"
#include "transports/fabric/wire.hpp"

namespace plait::fabric {

class FabricRail;

// A registered buffer for one message.
struct MessageBuffer : Operation {
  MessageHeader& header() const { return *reinterpret_cast<MessageHeader*>(bytes.data()); }
  std::byte* payload() const { return bytes.data() + sizeof(MessageHeader); }

  FabricRail* sender = nullptr;  // null if it is for receiving
  std::uint32_t epoch = 0;       // the sender's
};

struct ChunkOperation : Operation {
  bool finished = false;
  const char* error = nullptr;
};

class PortListener {
 public:
  virtual void message_arrived(const MessageHeader& header, std::span<const std::byte> payload) = 0;
  virtual void send_failed(FabricRail& rail, std::uint32_t epoch, const char* cause) = 0;

 protected:
  ~PortListener() = default;
};

// A device with two endpoints, which all its rails share. One carries messages, and touches only the port's
// own buffers. The other carries chunks, straight between users' buffers. Neither library can take back a
// transfer that has begun, except by destroying its endpoint; with two, the rails can still agree on what
// follows.
class Port {
 public:
  Port(std::unique_ptr<Device> device, std::uint32_t index, bool may_lock_memory);

  std::uint32_t index() const { return index_; }
  const PortCard& card() const { return card_; }
  bool pays_per_message() const { return device_->traits().pays_per_message; }

  Endpoint::Destination resolve(const std::string& address) { return messages_.endpoint->resolve(address); }
  MessageBuffer& take_buffer(std::size_t size);
  void give_back(MessageBuffer& buffer) { free_.push_back(&buffer); }
  // Unless it returns false or throws, the buffer is the port's again.
  bool try_send(Endpoint::Destination destination, MessageBuffer& buffer);

  // Opens it if need be. The generation tells it from the endpoints before it.
  Endpoint& chunk_endpoint();
  std::uint32_t chunk_generation() const { return chunk_generation_; }
  void destroy_chunk_endpoint();
  std::uint64_t chunks_finished() const { return chunks_finished_; }

  // Polling an endpoint may cost a system call, so one that has been quiet is skipped for some microseconds,
  // unless the poll is `thorough`.
  bool poll_messages(PortListener& listener, Instant now, bool thorough);
  bool poll_chunks(Instant now, bool thorough);
  bool arm(Wakeups& wakeups);

 private:
  struct Lane {
    std::span<const Completion> poll(Instant now, bool thorough);

    std::unique_ptr<Endpoint> endpoint;
    Instant last_used;
    Instant last_polled;
  };
  struct Slab {
    std::unique_ptr<std::byte[]> memory;
    std::unique_ptr<Registration> registration;
  };

  void add_buffers();
  void post_receives();

  std::unique_ptr<Device> device_;
  std::uint32_t index_;
  PortCard card_;
  std::deque<MessageBuffer> buffers_;
  std::vector<Slab> slabs_;
  std::vector<MessageBuffer*> free_;
  std::vector<MessageBuffer*> to_post_;  // receive buffers that the endpoint does not have
  // After the buffers, so that the endpoints go first.
  Lane messages_;
  Lane chunks_;
  std::uint32_t chunk_generation_ = 1;
  std::uint64_t chunks_finished_ = 0;
};

}  // namespace plait::fabric
