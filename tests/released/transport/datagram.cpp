// A whole transport: frames between the ranks of one host, as Unix datagrams, which are reliable and ordered.
// The engine does the rest, large messages included.
//
//   PLAIT_PLUGIN_PATH=build PLAIT_TRANSPORTS=datagram,tcp mpirun -n 4 ./program
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <deque>
#include <map>
#include <plait/transport.hpp>
#include <system_error>
#include <utility>
#include <vector>

namespace {

constexpr std::size_t max_frame = 16384;
constexpr std::size_t most_held_frames = 32;

// Goes before every frame. Alone, it opens the rail.
struct Stamp {
  std::array<std::byte, 32> secret;  // any process on the host could write to the socket
  std::int64_t sender;
};

class Socket {
 public:
  Socket() : fd_(socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
    if (fd_ < 0) throw std::system_error(errno, std::system_category(), "socket");
  }
  Socket(const Socket&) = delete;
  ~Socket() { close(fd_); }
  int fd() const { return fd_; }

 private:
  int fd_;
};

class DatagramRail final : public plait::Rail {
 public:
  DatagramRail(plait::TransportHost& host, int peer)
      : Rail(peer, {.name = "datagrams", .device = "unix", .max_frame = max_frame, .can_fail = false}) {
    std::ranges::copy(host.secret(), stamp_.secret.begin());
    stamp_.sender = host.rank();
  }

  bool open(std::string_view address) {
    if (connect(socket_.fd(), reinterpret_cast<const sockaddr*>(address.data()), address.size()) != 0)
      return false;
    reserve(0);
    commit(0);
    return true;
  }

  std::byte* reserve(std::size_t size) override {
    if (held_.size() == most_held_frames) return nullptr;
    std::byte* const datagram = held_.emplace_back(sizeof stamp_ + size).data();
    std::memcpy(datagram, &stamp_, sizeof stamp_);
    return datagram + sizeof stamp_;
  }

  bool commit(std::size_t /*size*/) override {
    send_held();
    return holds_frames();
  }

  void flush() override { send_held(); }
  void close() override {}  // the engine closes only rails that can fail

  bool send_held() {
    const std::size_t before = held_.size();
    // Any other error means that the peer has ended, which is for mpirun to report.
    while (holds_frames() &&
           (send(socket_.fd(), held_[0].data(), held_[0].size(), 0) >= 0 || errno != EAGAIN)) {
      held_.pop_front();
    }
    return held_.size() != before;
  }

  bool holds_frames() const { return !held_.empty(); }
  int fd() const { return socket_.fd(); }

 private:
  Socket socket_;
  Stamp stamp_{};
  std::deque<std::vector<std::byte>> held_;
};

class DatagramTransport final : public plait::Transport {
 public:
  explicit DatagramTransport(plait::TransportHost& host) : host_(host) {
    // Binding no name lets the kernel pick one, outside the file system.
    sockaddr_un name{.sun_family = AF_UNIX};
    auto* const generic = reinterpret_cast<sockaddr*>(&name);
    socklen_t size = sizeof name;
    if (bind(inbox_.fd(), generic, sizeof name.sun_family) != 0 ||
        getsockname(inbox_.fd(), generic, &size) != 0) {
      throw std::system_error(errno, std::system_category(), "bind");
    }
    address_.assign(reinterpret_cast<const char*>(&name), size);
  }

  std::string address() const override { return address_; }
  bool may_reach(int peer) const override { return host_.is_local(peer) && !host_.address_of(peer).empty(); }
  // The engine may hear of a rail only inside poll.
  void connect(int peer) override { wanted_.push_back(peer); }

  bool poll() override {
    bool moved = !wanted_.empty();
    for (const int peer : std::exchange(wanted_, {})) rail_to(peer);
    for (auto& [peer, rail] : rails_) moved |= rail.send_held();
    return receive() || moved;
  }

  bool arm(plait::Wakeups& wakeups) override {
    wakeups.watch(inbox_.fd(), POLLIN);
    for (const auto& [peer, rail] : rails_) {
      if (rail.holds_frames()) wakeups.watch(rail.fd(), POLLOUT);
    }
    return wanted_.empty();
  }

  bool shut_down() override {
    return std::ranges::none_of(rails_, [](const auto& entry) { return entry.second.holds_frames(); });
  }

 private:
  DatagramRail* rail_to(int peer) {
    const auto [entry, is_new] = rails_.try_emplace(peer, host_, peer);
    if (!is_new) return &entry->second;
    if (!entry->second.open(host_.address_of(peer))) {
      host_.unreachable(peer, std::strerror(errno));
      rails_.erase(entry);
      return nullptr;
    }
    host_.rail_up(entry->second);
    return &entry->second;
  }

  bool receive() {
    const ssize_t size = recv(inbox_.fd(), &arrival_, sizeof arrival_, 0);
    if (size < 0) return false;
    const ssize_t frame_size = size - static_cast<ssize_t>(sizeof(Stamp));
    if (frame_size < 0 || !std::ranges::equal(arrival_.stamp.secret, host_.secret())) return true;
    DatagramRail* const rail = rail_to(static_cast<int>(arrival_.stamp.sender));
    if (rail != nullptr && frame_size > 0)
      host_.frame_arrived(*rail, std::span(arrival_.frame).first(frame_size));
    return true;
  }

  plait::TransportHost& host_;
  Socket inbox_;
  std::string address_;
  std::vector<int> wanted_;
  std::map<int, DatagramRail> rails_;
  struct {
    Stamp stamp;
    std::array<std::byte, max_frame> frame;
  } arrival_{};
};

std::unique_ptr<plait::Transport> create(plait::TransportHost& host, std::string_view /*name*/) {
  return std::make_unique<DatagramTransport>(host);
}

}  // namespace

PLAIT_TRANSPORT_PLUGIN(create);
