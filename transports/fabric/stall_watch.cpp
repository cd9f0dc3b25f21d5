#include "transports/fabric/stall_watch.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "transports/fabric/hardware.hpp"

namespace plait::fabric {
namespace {

constexpr std::chrono::seconds look_interval{1};

}  // namespace

StallWatch::StallWatch(TransportHost& host, const Settings& settings)
    : host_(host),
      warn_after_(std::max<Duration>(settings.connect_timeout, 2 * look_interval)),
      stop_after_(warn_after_ + settings.reconnect_timeout),
      thread_(host.start_thread([this] { watch(); })) {}

StallWatch::~StallWatch() {
  {
    const std::lock_guard held(mutex_);
    stopping_ = true;
  }
  stop_requested_.notify_one();
  thread_.join();
}

void StallWatch::add_device(std::string device) {
  note_life();
  const std::lock_guard held(mutex_);
  devices_.push_back(std::move(device));
}

// It counts its own looks, so time in which the process is suspended does not count.
void StallWatch::watch() {
  std::unique_lock held(mutex_);
  Duration stalled_for{};
  while (!stop_requested_.wait_for(held, look_interval, [this] { return stopping_; })) {
    const bool has_warned = stalled_for >= warn_after_;
    stalled_for =
        alive_.exchange(false, std::memory_order_relaxed) ? Duration{} : stalled_for + look_interval;
    if (stalled_for < warn_after_) continue;

    const std::string stall =
        fmt::format("a call to the fabric library has not returned in {:g} s", to_seconds(stalled_for));
    if (!has_warned) host_.warn(stall + "; `dmesg` may say what the driver waits for");
    const std::string failure = sign_of_failure();
    if (stalled_for < stop_after_ || failure.empty()) continue;
    fail(
        "{} (PLAIT_CONNECT_TIMEOUT and PLAIT_RECONNECT_TIMEOUT), and {}\n"
        "  The driver probably cannot close a connection. See `dmesg`, and update the kernel or the driver; "
        "the host may need a restart. PLAIT_TRANSPORTS=shm,tcp avoids the fabric.",
        stall, failure);
  }
}

// Empty if there is none: a healthy driver may need minutes to close a large job's connections.
std::string StallWatch::sign_of_failure() const {
  const auto down = std::ranges::find_if(devices_, is_device_down);
  if (down != devices_.end()) return *down + " is down";
  return has_lost_rail_.load(std::memory_order_relaxed) ? "a rail was lost before" : "";
}

}  // namespace plait::fabric
