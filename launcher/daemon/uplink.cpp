#include "launcher/daemon/uplink.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include <algorithm>
#include <cerrno>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/control/timing.hpp"

namespace plait {
namespace {

// What takes a call and never answers may be a proxy, in front of an mpirun that has gone.
constexpr int most_calls_to_a_busy_mpirun = 30;

}  // namespace

void Uplink::attach(FileDescriptor socket, const LinkKeys& keys) {
  const auto broken = [this](int error) {
    socket_ = -1;
    error != 0 && credentials_ ? redial() : handlers_.lost();
  };
  if (!link_)
    link_.emplace(loop_, keys, Link::Handlers{[this](Envelope& envelope) { receive(envelope); }, broken});
  socket_ = socket.get();
  link_->attach(std::move(socket));
}

void Uplink::call(DaemonCommand command, const Secret& token) {
  command_ = std::move(command);
  credentials_.emplace(token);
  dial_first(1);
}

void Uplink::dial_first(int calls) {
  dial(command_.connect_timeout, [this, calls](const std::vector<Dial::Miss>& misses) {
    if (const auto busy = std::ranges::find_if(misses, &Dial::Miss::is_busy); busy != misses.end()) {
      if (calls < most_calls_to_a_busy_mpirun) return dial_first(calls + 1);
      fail("{} has answered none of {} calls; check that mpirun runs, and that no proxy takes its calls",
           busy->address.text(), calls);
    }
    std::vector<std::string> reasons;
    reasons.reserve(misses.size());
    for (const Dial::Miss& miss : misses) {
      reasons.push_back(fmt::format("{} ({})", miss.address.text(), errno_text(miss.error)));
    }
    fail("cannot reach mpirun at {}; behind a firewall, set PLAIT_TCP_PORTS to open ports",
         join(reasons, ", "));
  });
}

void Uplink::dial(Duration timeout, std::function<void(const std::vector<Dial::Miss>&)> failed) {
  dial_.emplace(
      loop_, *credentials_, command_.label, command_.addresses, timeout,
      Dial::Handlers{[this](Connection connection) { take(std::move(connection)); }, std::move(failed)});
}

void Uplink::take(Connection connection) {
  dial_.reset();
  address_ = connection.address;
  cut_off_for_ = {};
  redials_.reset();
  attach(std::move(connection.socket), connection.keys);
  limit_unanswered_time();
}

void Uplink::receive(Envelope& envelope) {
  const auto* answer = std::get_if<message::Heartbeat>(&envelope.message);
  if (answer == nullptr) return handlers_.received(envelope);
  answered_tick_ = std::max(answered_tick_, answer->tick);
}

void Uplink::expect_silence(bool expected) {
  if (std::exchange(silence_expected_, expected)) answered_tick_ = ticks_;
}

void Uplink::redial() {
  dial(std::chrono::seconds(3), [this](const std::vector<Dial::Miss>& misses) {
    dial_.reset();
    next_redial_ = loop_.after(redials_.next(), [this] { redial(); });
    // On another address the answer may come from a firewall, or from another host with the same address.
    for (const Dial::Miss& miss : misses) {
      if (miss.address != address_) continue;
      if (miss.is_busy) cut_off_for_ = {};
      if (miss.error == ECONNREFUSED) handlers_.lost();
    }
  });
}

// The kernel then breaks a socket whose heartbeats go unacknowledged, early enough to try the other rails.
void Uplink::limit_unanswered_time() const {
  const auto limit = std::chrono::ceil<std::chrono::milliseconds>(3 * tick_period(host_timeout_));
  set_socket_option(socket_, IPPROTO_TCP, TCP_USER_TIMEOUT, static_cast<int>(limit.count()));
}

void Uplink::start_heartbeat(Duration host_timeout, bool needs_answers) {
  needs_answers_ = needs_answers && credentials_;
  host_timeout_ = host_timeout;
  if (credentials_) limit_unanswered_time();
  heartbeat_ = loop_.every(tick_period(host_timeout), [this] { tick(); });
}

void Uplink::tick() {
  const Duration unanswered = (++ticks_ - answered_tick_) * tick_period(host_timeout_);
  if (needs_answers_ && !silence_expected_ && has_run_out(unanswered, host_timeout_)) return handlers_.lost();
  if (socket_ >= 0) return send(message::Heartbeat{ticks_});
  if (!silence_expected_) cut_off_for_ += tick_period(host_timeout_);
  if (has_run_out(cut_off_for_, host_timeout_)) handlers_.lost();
}

}  // namespace plait
