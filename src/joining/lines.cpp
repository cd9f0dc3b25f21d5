#include "joining/lines.hpp"

#include <poll.h>
#include <sys/socket.h>

#include "base/text.hpp"
#include "joining/socket_line.hpp"

namespace plait::joining {
namespace {

// For a line that needs none.
Secret no_key() { return Secret(Proof{}); }

class Deadline {
 public:
  explicit Deadline(std::optional<Duration> timeout) : timeout_(timeout) {}

  bool has_passed() const { return timeout_ && Clock::now() - start_ >= *timeout_; }
  double seconds() const { return to_seconds(timeout_.value_or(Duration())); }
  void watch(Wakeups& wakeups) const {
    if (timeout_) wakeups.wake_after(start_ + *timeout_ - Clock::now());
  }

 private:
  Instant start_ = Clock::now();
  std::optional<Duration> timeout_;
};

class LineFromPort final : public SocketLine {
 public:
  LineFromPort(std::shared_ptr<Port> port, std::optional<Duration> timeout)
      : SocketLine(ErrorClass::port, "accept a client", port->name().key()),
        port_(std::move(port)),
        deadline_(timeout) {}

 private:
  std::optional<int> establish() override {
    client_ = port_->next_client();
    if (client_) return client_.get();
    if (deadline_.has_passed()) fail("none has come within the timeout of {:g} s", deadline_.seconds());
    return std::nullopt;
  }

  void watch_until_established(Wakeups& wakeups) override {
    port_->watch(wakeups);
    deadline_.watch(wakeups);
  }

  std::shared_ptr<Port> port_;
  Deadline deadline_;
  FileDescriptor client_;
};

// It calls all of the port's addresses at once, and keeps the first at which the port proves itself.
class LineToPort final : public SocketLine {
 public:
  LineToPort(const PortName& name, const Settings& settings, std::optional<Duration> timeout)
      : SocketLine(ErrorClass::port, "connect to the port", name.key()),
        deadline_(timeout),
        reach_deadline_(settings.connect_timeout) {
    for (const IpAddress& ip :
         name.host == host_tag() ? std::vector{IpAddress::loopback()} : name.addresses) {
      const SocketAddress address{ip, name.port};
      if (FileDescriptor socket = start_connect(address)) {
        attempts_.push_back({address, {PortHandshake::Role::client, std::move(socket), name.key()}});
      } else {
        note_miss(address, errno_text(errno));
      }
    }
  }

 private:
  struct Attempt {
    SocketAddress address;
    PortHandshake handshake;
  };

  void note_miss(const SocketAddress& address, std::string_view cause) {
    misses_.push_back(fmt::format("{} ({})", address.text(), cause));
  }

  std::optional<int> establish() override {
    for (auto attempt = attempts_.begin(); attempt != attempts_.end();) {
      try {
        if (attempt->handshake.advance()) return keep(attempt->handshake);
        if (!attempt->handshake.is_connected() && reach_deadline_.has_passed())
          fail("no answer within PLAIT_CONNECT_TIMEOUT");
        ++attempt;
      } catch (const Error& error) {
        note_miss(attempt->address, error.what());
        attempt = attempts_.erase(attempt);
      }
    }
    if (attempts_.empty() && misses_.empty()) fail("it is on another host, which has no network address");
    if (attempts_.empty())
      fail("{}; it is closed, its job has ended, or a firewall is in the way (see PLAIT_TCP_PORTS)",
           join(misses_, ", "));
    if (deadline_.has_passed())
      fail("it has not called MPI_Comm_accept within the timeout of {:g} s", deadline_.seconds());
    return std::nullopt;
  }

  int keep(PortHandshake& handshake) {
    handshake.send_proof();
    server_ = std::move(handshake.socket);
    attempts_.clear();
    return server_.get();
  }

  void watch_until_established(Wakeups& wakeups) override {
    deadline_.watch(wakeups);
    for (const Attempt& attempt : attempts_) {
      wakeups.watch(attempt.handshake.socket.get(), attempt.handshake.poll_events());
      if (!attempt.handshake.is_connected()) reach_deadline_.watch(wakeups);
    }
  }

  Deadline deadline_;
  Deadline reach_deadline_;
  std::list<Attempt> attempts_;
  std::vector<std::string> misses_;
  FileDescriptor server_;
};

class LineOverSocket final : public SocketLine {
 public:
  explicit LineOverSocket(int socket)
      : SocketLine(ErrorClass::other, "join over the socket", no_key()), descriptor_(socket) {}

 private:
  std::optional<int> establish() override { return descriptor_; }

  int descriptor_;
};

class LineToNewJob final : public SocketLine {
 public:
  LineToNewJob(std::string action, Port port, std::unique_ptr<NewsLine<SpawnNews>> launcher,
               std::vector<int>* ranks_started)
      : SocketLine(ErrorClass::spawn, std::move(action), port.name().key()),
        port_(std::move(port)),
        launcher_(std::move(launcher)),
        ranks_started_(*ranks_started) {}

 private:
  std::optional<int> establish() override {
    while (std::optional<SpawnNews> news = launcher_->next()) {
      if (!news->failure.empty()) fail(ErrorClass::spawn, "{}", news->failure);
      ranks_started_ = std::move(news->ranks_started);
      has_started_ = true;
    }
    if (has_started_) child_ = port_.next_client();
    return child_ ? std::optional(child_.get()) : std::nullopt;
  }

  void watch_until_established(Wakeups& wakeups) override {
    wakeups.watch(launcher_->descriptor(), POLLIN);
    if (has_started_) port_.watch(wakeups);
  }

  Port port_;
  std::unique_ptr<NewsLine<SpawnNews>> launcher_;
  std::vector<int>& ranks_started_;
  bool has_started_ = false;
  FileDescriptor child_;
};

class BrokenLine final : public coll::LeaderLine {
 public:
  explicit BrokenLine(const Fault& cause) { fault = cause; }

  coll::Task swap(coll::Call& /*call*/, const std::string& /*outgoing*/, std::string* /*incoming*/) override {
    return {};
  }
  const Secret& key() const override { return key_; }

 private:
  Secret key_ = no_key();
};

}  // namespace

Line line_from_port(std::shared_ptr<Port> port, std::optional<Duration> timeout) {
  return std::make_unique<LineFromPort>(std::move(port), timeout);
}

Line line_to_port(std::string_view name, const Settings& settings, std::optional<Duration> timeout) {
  return std::make_unique<LineToPort>(PortName::parse(name), settings, timeout);
}

Line line_over_socket(int socket) {
  int type = 0;
  socklen_t length = sizeof type;
  if (getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &length) != 0 || type != SOCK_STREAM)
    fail(ErrorClass::arg, "fd is {}, which is not a stream socket", socket);
  return std::make_unique<LineOverSocket>(socket);
}

Line line_to_new_job(std::vector<SpawnedProgram> programs, LauncherService& launcher,
                     const Settings& settings, std::vector<int>* ranks_started) {
  const std::string action = fmt::format("spawn {}{}", programs.front().arguments.front(),
                                         programs.size() > 1 ? " and the rest" : "");
  try {
    Port port(settings);
    auto news = launcher.spawn({std::move(programs), port.name().text()});
    return std::make_unique<LineToNewJob>(action, std::move(port), std::move(news), ranks_started);
  } catch (const Error& error) {
    fail(ErrorClass::spawn, "cannot {}: {}", action, error.what());
  }
}

Line broken_line(const Fault& fault) { return std::make_unique<BrokenLine>(fault); }

}  // namespace plait::joining
