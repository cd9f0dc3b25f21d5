// What a fabric library has to provide: reliable tagged messages between endpoints, with no visible
// connections. Every failure is thrown as an Error, or reported in a Completion.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "plait/transport.hpp"

namespace plait::fabric {

inline constexpr std::size_t largest_chunk = 4 << 20;

// Memory that a device may use until this object goes.
class Registration {
 public:
  virtual ~Registration() = default;
  virtual void* descriptor() const = 0;
};

// A send or a receive. Once pending, it and its bytes are the library's until it completes or its endpoint
// goes.
struct Operation {
  void* scratch[8]{};  // the endpoint's own; first, because libfabric expects it there
  std::span<std::byte> bytes;
  std::uint64_t tag = 0;  // 48 bits
  const Registration* registration = nullptr;
};

struct Completion {
  Operation* operation;
  std::size_t size;   // of what was received
  const char* error;  // null, or text that lasts
};

class Endpoint {
 public:
  enum class Destination : std::uint64_t {};
  enum class Access : std::uint8_t { send, receive, both };

  virtual ~Endpoint() = default;

  virtual std::string address() const = 0;
  // The connection is made by the first send, at the latest. Both ends of chunks resolve each other.
  virtual Destination resolve(const std::string& address) = 0;
  // Null if the library needs no such step.
  virtual std::unique_ptr<Registration> register_memory(std::span<std::byte> bytes, Access access) = 0;

  virtual Post send(Destination destination, Operation& operation) = 0;  // never Post::failed
  virtual bool receive(Operation& operation) = 0;                        // false: try again

  // What has completed since the last call, valid until the next.
  std::span<const Completion> poll() {
    progress();
    reported_.clear();
    reported_.swap(completed_);
    return reported_;
  }
  bool arm(Wakeups& wakeups) { return prepare_to_wait(wakeups) && completed_.empty(); }

 protected:
  void complete(const Completion& completion) {
    if (is_reporting_) completed_.push_back(completion);
  }
  // For destructors, which must not allocate.
  void stop_reporting() { is_reporting_ = false; }

 private:
  virtual void progress() = 0;
  virtual bool prepare_to_wait(Wakeups& wakeups) = 0;

  std::vector<Completion> completed_;
  std::vector<Completion> reported_;
  bool is_reporting_ = true;
};

// One port of a network device, as a library sees it.
class Device {
 public:
  enum class Traffic : std::uint8_t { messages, chunks };

  struct Traits {
    std::string name;             // the kernel's, such as "mlx5_0:1" or "eth0"
    std::string protocol;         // only devices that agree on it can talk
    std::size_t max_message = 0;  // the most that the library sends without asking the receiver first
    std::size_t max_transfer = 0;
    bool locks_memory = false;
    bool host_only = false;
    bool pays_per_message = false;  // each costs a system call, so the frames of a burst should share one
  };

  virtual ~Device() = default;
  const Traits& traits() const { return traits_; }
  virtual std::unique_ptr<Endpoint> open(Traffic traffic) = 0;

 protected:
  explicit Device(Traits traits) : traits_(std::move(traits)) {}

 private:
  Traits traits_;
};

// Opens a device; throws if it cannot.
using DeviceOpener = std::function<std::unique_ptr<Device>()>;
// Makes the first calls into the library, which a driver may hold like any others.
using DeviceFinder = std::function<std::vector<DeviceOpener>()>;

// A transport with a rail on each device that opens. Throws if none does.
std::unique_ptr<Transport> make_fabric_transport(TransportHost& host, const DeviceFinder& find_devices);

}  // namespace plait::fabric
