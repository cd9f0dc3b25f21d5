// The interface between Plait's engine and a transport. A transport moves bytes; matching, rendezvous, flow
// control, striping and failover are done above it. This header needs nothing else from Plait.
//
// Threads: one thread at a time calls into a transport, though not always the same one. The transport calls
// TransportHost only from inside those calls, but for `warn`. No operation may block.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <thread>

namespace plait {

// Raised when a class or struct below changes its layout. The loader must then go on serving the
// earlier versions.
inline constexpr std::uint32_t transport_interface_version = 1;

enum class Post : std::uint8_t {
  done,       // finished; the memory is the caller's again
  pending,    // accepted; TransportHost::chunk_sent follows
  try_again,  // no room now; a later poll makes some, and a sleeper is woken for it
  failed,     // the rail is broken; TransportHost::rail_down follows from a poll
};

// Names one piece of a large message. A transport carries it unchanged, ahead of the piece's bytes.
struct ChunkHeader {
  std::uint64_t transfer = 0;
  std::uint64_t offset = 0;
  std::uint32_t size = 0;
  std::uint32_t attempt = 0;
};

struct RailTraits {
  std::string name;                    // for people, such as "eth0 10.0.0.1 -> 10.0.0.2"
  std::string device;                  // this end alone, such as "eth0"; profiles add up bytes by it
  std::size_t max_frame = 0;           // at least 1,024
  std::size_t max_chunk = 0;           // 0: no send_chunk, so large messages travel as frames
  bool can_fail = true;                // false: nothing committed is ever lost, so the engine keeps no copy
  bool copies_directly = false;        // read_peer and write_peer may work
  std::chrono::nanoseconds latency{};  // an estimate; frames take the rail with the lowest
};

// One path to one peer, usable in both directions. The transport owns it, and keeps the object alive from
// rail_up until the transport is destroyed. A rail that went down may come up again.
class Rail {
 public:
  Rail(const Rail&) = delete;
  Rail& operator=(const Rail&) = delete;
  virtual ~Rail() = default;

  int peer() const { return peer_; }
  const RailTraits& traits() const { return traits_; }

  // Frames arrive whole and in order. reserve gives room for one, aligned to 8 bytes, or null for "try
  // again". The commit that must follow it, with the same size, sends the frame, or holds it until the next
  // flush or poll so that several share a system call. commit returns true if it holds the frame.
  virtual std::byte* reserve(std::size_t size) = 0;
  virtual bool commit(std::size_t size) = 0;
  virtual void flush() {}

  // Sends header.size bytes from `data` to the place that the peer's chunk_destination names. Chunks need no
  // order, among themselves or with frames, and should not delay frames.
  virtual Post send_chunk(const ChunkHeader& /*header*/, const std::byte* /*data*/) { return Post::failed; }

  // Copy from or to an address in the peer's process, at once. False means that it is not allowed.
  virtual bool read_peer(std::span<std::byte> /*to*/, std::uint64_t /*address*/) { return false; }
  virtual bool write_peer(std::span<const std::byte> /*from*/, std::uint64_t /*address*/) { return false; }

  // The engine holds this rail to be broken. On return the transport touches no chunk memory of it, and makes
  // no call about it but a later rail_up. The peer's end must go down too.
  virtual void close() = 0;

  void* engine_state = nullptr;  // the engine's own; transports leave it alone

 protected:
  Rail(int peer, RailTraits traits) : peer_(peer), traits_(std::move(traits)) {}

  int peer_;
  RailTraits traits_;
};

// What the engine does for a transport. From inside any of these calls the engine may call reserve, commit,
// flush and send_chunk, and close on a rail other than the one that the call is about.
class TransportHost {
 public:
  virtual int rank() const = 0;
  virtual int size() const = 0;
  virtual std::string_view host_name(int rank) const = 0;
  // Whether `rank` shares this process's kernel, host name and network namespace.
  virtual bool is_local(int rank) const = 0;
  // What Transport::address gave on `rank`; empty if this transport does not run there. Like host_name,
  // is_local and secret, it is known from the first connect or poll on.
  virtual std::string_view address_of(int rank) const = 0;
  // The job's random key, with which a connection proves that it belongs to the job.
  virtual std::span<const std::byte, 32> secret() const = 0;
  // The value of a setting by its PLAIT_* name, after other vendors' spellings were mapped; empty if not set.
  virtual std::string_view setting(std::string_view name) const = 0;
  virtual void warn(std::string_view message) = 0;

  // Whether a sleeper's barrier reaches every process, so that writers to shared memory need no fence.
  virtual bool sleepers_fence_for_all() const = 0;
  // How many threads the transport may start for chunk data, and how: placed on spare cores, signals blocked.
  // An exception that leaves `body` stops the job with its message.
  virtual int bulk_threads() const = 0;
  virtual std::thread start_thread(std::function<void()> body) = 0;

  // The rest may be called only from inside Transport::poll.

  // Both ends announce a rail, each before it delivers anything from it.
  virtual void rail_up(Rail& rail) = 0;
  // What was in flight may be lost, and no chunk memory is touched from now on. The peer's end must go down
  // too, sooner or later. The transport keeps trying to restore the rail. An empty cause is an orderly end.
  virtual void rail_down(Rail& rail, std::string_view cause) = 0;
  // connect found no way. `cause` lists what was tried, and each outcome.
  virtual void unreachable(int peer, std::string_view cause) = 0;

  // The frame is aligned to 8 bytes, and valid during the call.
  virtual void frame_arrived(Rail& rail, std::span<const std::byte> frame) = 0;

  // Where a chunk's bytes go. Null means to discard them; else chunk_landed follows once all are in place.
  virtual std::byte* chunk_destination(Rail& rail, const ChunkHeader& header) = 0;
  virtual void chunk_landed(Rail& rail, const ChunkHeader& header) = 0;
  // The transport no longer reads the memory of a pending chunk.
  virtual void chunk_sent(Rail& rail, const ChunkHeader& header) = 0;

 protected:
  ~TransportHost() = default;
};

// Collects what ends a sleep.
class Wakeups {
 public:
  virtual void watch(int descriptor, short poll_events) = 0;
  virtual void wake_after(std::chrono::nanoseconds delay) = 0;

 protected:
  ~Wakeups() = default;
};

// Zeroed, page-aligned memory that several ranks map. It lasts until the last of them drops it.
class SharedRegion {
 public:
  virtual ~SharedRegion() = default;
  virtual std::span<std::byte> bytes() const = 0;
};

class SharedMemory {
 public:
  // Makes a region and offers it to `peers` under `key`, which the owner has not used before.
  virtual std::unique_ptr<SharedRegion> create(std::uint64_t key, std::size_t size,
                                               std::span<const int> peers) = 0;
  // Null until the offer has arrived, which a poll brings about.
  virtual std::unique_ptr<SharedRegion> attach(int owner, std::uint64_t key) = 0;
  // Call after a store that `peer` may be waiting for. It costs a load unless the peer sleeps.
  virtual void wake(int peer) = 0;

 protected:
  ~SharedMemory() = default;
};

class Transport {
 public:
  virtual ~Transport() = default;

  // Bytes that let other ranks reach this one. Never empty.
  virtual std::string address() const = 0;
  // Whether connect is worth trying. Both ends must give the same answer.
  virtual bool may_reach(int peer) const = 0;
  // Starts to open every rail to `peer`; polls then bring rail_up or unreachable. It is called once per peer
  // at most, perhaps from inside a TransportHost call, and both ends may call it at the same time.
  virtual void connect(int peer) = 0;

  // Sends what is held and delivers what has arrived. Returns whether anything moved.
  virtual bool poll() = 0;

  // Prepares for sleep: from here to disarm, whatever poll would act on must trigger `wakeups`. Returns false
  // if there is work already. disarm follows either way, and poll and sends may come in between.
  virtual bool arm(Wakeups& wakeups) = 0;
  virtual void disarm() {}

  // Called, between polls, once every rank has all its data, until it returns true. From the first call on,
  // a peer that hangs up is no fault and nothing is restored.
  virtual bool shut_down() { return true; }

  virtual SharedMemory* shared_memory() { return nullptr; }

  // Whether a lost rail's path works again, and only the answer of a peer that computes or is stopped is
  // missing. The engine waits for that without limit.
  virtual bool awaits_answer(int /*peer*/) const { return false; }
};

// A plug-in is a library named libplait_NAME.so that defines `plait_transport_plugin`. `create` gets the name
// that the user asked for, and throws a std::exception that gives the cause if the transport cannot start.
struct TransportPlugin {
  std::uint32_t interface_version;
  std::unique_ptr<Transport> (*create)(TransportHost& host, std::string_view name);
};

}  // namespace plait

#define PLAIT_TRANSPORT_PLUGIN(create)                                                                    \
  extern "C" __attribute__((visibility("default"))) const plait::TransportPlugin plait_transport_plugin { \
    plait::transport_interface_version, create                                                            \
  }
