#include "joining/socket_line.hpp"

#include <poll.h>

#include "base/codec.hpp"
#include "joining/handshake.hpp"

namespace plait::joining {
namespace {

// Each look is a system call, in every poll of every thread.
constexpr Duration time_between_looks = std::chrono::microseconds(20);

struct TextPrefix {
  std::array<char, 8> mark{'p', 'l', 'a', 'i', 't', char(wire_version)};
  std::uint64_t size = 0;
};

}  // namespace

coll::Task SocketLine::swap(coll::Call& call, const std::string& outgoing, std::string* incoming) {
  return swap_in(call, *this, outgoing, incoming);
}

coll::Task SocketLine::swap_in(coll::Call& call, SocketLine& line, const std::string& outgoing,
                               std::string* incoming) {
  line.unsent_ = line.outgoing_ = to_bytes(TextPrefix{.size = outgoing.size()}) + outgoing;
  line.incoming_.clear();
  line.next_look_ = {};
  call.engine.watch(line);
  co_await coll::Until(
      call, [&line] { return line.has_swapped(); }, []() -> const Fault* { return nullptr; });
  line.stop_waiting();
  if (!line.fault) *incoming = line.incoming_.substr(sizeof(TextPrefix));
}

bool SocketLine::has_swapped() noexcept {
  if (fault) return true;
  if (std::exchange(is_about_to_sleep_, false)) return false;
  const Instant now = Clock::now();
  if (now < next_look_) return false;
  try {
    if (advance()) return true;
    next_look_ = now + time_between_looks;
  } catch (...) {
    const Fault cause = Fault::of_current_exception();
    const auto describe = [&] { return fmt::format("cannot {}: {}", action_, cause.message()); };
    fault = cause.error_class() == ErrorClass::spawn
                ? cause
                : Fault(error_class_, describe);  // mpirun has said it all
  }
  return bool(fault);
}

// It reads no byte past the text, since the socket may be the program's.
bool SocketLine::advance() {
  if (!socket_) socket_ = establish();
  if (!socket_) return false;
  const bool has_sent = send_rest(*socket_, unsent_);
  if (!receive_until(*socket_, incoming_, sizeof(TextPrefix))) return false;
  const auto prefix = Decoder(incoming_).next<TextPrefix>();
  if (prefix.mark != TextPrefix{}.mark)
    fail("the other end does not run on Plait {}, or a release that can talk to it", PLAIT_VERSION);
  return receive_until(*socket_, incoming_, sizeof prefix + prefix.size) && has_sent;
}

// One more poll comes before the sleep. A look then might open a descriptor that the sleep does not watch.
void SocketLine::before_sleep(Wakeups& wakeups) {
  is_about_to_sleep_ = true;
  next_look_ = {};
  if (!socket_) return watch_until_established(wakeups);
  wakeups.watch(*socket_, unsent_.empty() ? POLLIN : POLLIN | POLLOUT);
}

}  // namespace plait::joining
