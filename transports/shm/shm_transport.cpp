#include "transports/shm/shm_transport.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/memory_file.hpp"
#include "transports/shm/address.hpp"
#include "transports/shm/shm.hpp"

namespace plait::shm {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t largest_frame = (64 << 10) + 128;
// A peer that polls without sleeping learns this soon that a rail was closed.
constexpr unsigned polls_per_look_at_rails = 64;
constexpr int dispatches_per_look = 256;
constexpr unsigned polls_per_parking = 4096;

}  // namespace

ShmTransport::ShmTransport(TransportHost& host, const Settings& settings, bool watches_peers)
    : host_(host),
      context_(host),
      single_copy_(settings.shm_single_copy),
      watches_peers_(watches_peers),
      listener_(host, poller_, context_.errors, listener_name(context_.address), regions_,
                [this](int peer, Connection connection) { adopt(peer, std::move(connection)); }) {
  make_memory(0);  // where that is forbidden, another transport should take over now
  context_.errors.rethrow();
  // Yama lets only ancestors copy from a process unless it says otherwise. The user must still be the same.
  if (single_copy_ && host.size() > 1) prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
}

void ShmTransport::learn_neighbours() {
  if (!links_.empty()) return;
  context_.neighbours.learn();
  links_.resize(context_.neighbours.count());
  if (Doorbell* own = context_.neighbours.doorbell_of(host_.rank())) rails_.use_doorbell(*own);
  rails_.set_sleeping(sleeps_);
}

void ShmTransport::connect(int peer) {
  context_.errors.attempt([&] {
    learn_neighbours();
    link_to(peer).is_asked_for = true;
    add_pending(peer);
  });
}

void ShmTransport::add_pending(int peer) {
  if (std::ranges::find(pending_, peer) == pending_.end()) pending_.push_back(peer);
  context_.needs_attention = true;
}

// Throws only a Shortage. A busy peer is called again without limit.
void ShmTransport::call(int peer) {
  Link& link = link_to(peer);
  if (link.rail || !link.failure.empty() || Clock::now() < sender_.paused_until()) return;
  last_news_ = Clock::now();
  try {
    FileDescriptor claim = claim_pair(host_, peer);
    if (claim && take_waiting_calls() && !link.rail) {
      if (auto connection = call_peer(sender_, std::move(claim), peer, links_.size() - 1))
        adopt(peer, *std::move(connection));
    }
  } catch (const Shortage&) {
    link.next_call = Clock::now() + DeferredErrors::pause;
    throw;
  } catch (const Error& error) {
    link.failure = error.what();
  }
  link.next_call = Clock::now() + link.redials.next();
}

// Returns whether none is left. It may run while another thread sleeps, whose wake-up it then takes away.
bool ShmTransport::take_waiting_calls() {
  int dispatches = 0;
  if (!context_.errors.attempt([&] { dispatches = read_sockets(); })) return false;
  if (dispatches > 0) context_.needs_attention = true;
  if (dispatches > 0 && sleeps_) context_.wake_socket.wake(context_.address);
  return dispatches < dispatches_per_look && !listener_.paused_until();
}

void ShmTransport::adopt(int peer, Connection connection) {
  Link& link = link_to(peer);
  if (link.rail) return;
  add_pending(peer);
  const RingShape shape = connection.shape();
  RailTraits traits{.name = "shared memory",
                    .device = "memory",
                    .max_frame = std::min(shape.max_frame(), largest_frame),
                    .can_fail = false,
                    .copies_directly = single_copy_,
                    .latency = 200ns};
  link.rail = std::make_unique<ShmRail>(context_, peer, std::move(traits), std::move(connection), shape);
  link.rail->set_sleeping(sleeps_);
  link.rail->wake_peer();  // a `wake` may have come before the rail
  last_news_ = Clock::now();
}

// Most polls find nothing, and this part of one calls no function.
bool ShmTransport::poll() {
  const bool looks_at_rails = ++polls_ % polls_per_look_at_rails == 0;
  if (looks_at_rails || expects_messages_ || context_.needs_attention || rails_.has_news())
    return poll_fully(looks_at_rails);
  return false;
}

[[gnu::noinline]] bool ShmTransport::poll_fully(bool looks_at_rails) {
  const bool moved = rails_.deliver_frames(host_);
  const bool may_be_due = looks_at_rails || (expects_messages_ && !moved);
  if (context_.needs_attention || (may_be_due && housekeeping_is_due(looks_at_rails))) [[unlikely]]
    return keep_house() || moved;
  return moved;
}

// New rails come in bursts, so the sockets are read the less often the longer none has come.
[[gnu::noinline]] bool ShmTransport::housekeeping_is_due(bool looks_at_rails) {
  if (polls_ % polls_per_parking == 0) rails_.park_idle();
  if (looks_at_rails && std::ranges::any_of(rails_.polled(), &ShmRail::peer_has_closed)) return true;
  if (!expects_messages_) return false;
  const Instant now = Clock::now();
  return now - last_look_ > std::clamp<Duration>((now - last_news_) / 8, 5us, 500us);
}

[[gnu::noinline]] bool ShmTransport::keep_house() {
  bool moved = std::exchange(was_woken_, false);
  if (!context_.errors.is_broken()) {
    context_.errors.attempt([&] {
      const int dispatches = read_sockets();
      context_.needs_attention = dispatches == dispatches_per_look;
      moved |= dispatches > 0;
      if (!offers_.empty()) offers_.send(sender_, context_.errors);
      moved |= serve_pending();
      moved |= serve_rails();
    });
  }
  if (context_.errors.is_broken()) give_up();
  context_.errors.rethrow();
  return moved;
}

// Returns how many looks found something.
int ShmTransport::read_sockets() {
  learn_neighbours();
  last_look_ = Clock::now();
  if (listener_.paused_until() && last_look_ >= *listener_.paused_until()) listener_.resume();
  int dispatches = 0;
  while (dispatches < dispatches_per_look && poller_.dispatch() > 0) ++dispatches;
  return dispatches;
}

bool ShmTransport::serve_pending() {
  bool moved = false;
  // By index, since the host may add a peer.
  for (std::size_t i = 0; i < pending_.size();) {
    if (serve(pending_[i])) {
      pending_.erase(pending_.begin() + std::ptrdiff_t(i));
      moved = true;
    } else {
      ++i;
    }
  }
  return moved;
}

// Returns whether the peer's work is done.
bool ShmTransport::serve(int peer) {
  Link& link = link_to(peer);
  if (last_look_ >= link.next_call) context_.errors.attempt([&] { call(peer); });
  if (!link.rail && link.failure.empty()) return false;
  if (!link.rail) {
    if (std::exchange(link.is_asked_for, false)) host_.unreachable(peer, link.failure);
  } else if (!std::exchange(link.is_announced, true)) {
    rails_.add(*link.rail);
    host_.rail_up(*link.rail);
  }
  return true;
}

bool ShmTransport::serve_rails() {
  bool moved = false;
  if (std::exchange(context_.owes_wakes, false)) {
    for (const Link& link : links_) {
      if (link.rail) link.rail->send_owed_wake();
    }
  }
  const bool looks_for_the_dead = calls_the_roll();
  for (ShmRail* rail : rails_.all()) {
    if (rail->is_closed()) continue;
    const bool has_ended = looks_for_the_dead && !WakeSocket::is_there(host_.address_of(rail->peer()));
    if (!has_ended && !rail->peer_has_closed()) continue;
    while (rail->has_frame()) rail->deliver_frames(host_);
    rail->close();
    host_.rail_down(*rail, has_ended ? "its process has ended"
                                     : "the peer has closed the rail, after an error of its own");
    moved = true;
  }
  retired_ += rails_.remove_closed();
  expects_messages_ = rails_.all().size() + retired_ + 1 < links_.size() || !pending_.empty() ||
                      !offers_.empty() || !poller_.watches_all() || watches_peers_;
  return moved;
}

bool ShmTransport::calls_the_roll() {
  if (!watches_peers_ || last_look_ < next_roll_call_) return false;
  next_roll_call_ = last_look_ + 500ms;
  return true;
}

// A broken transport is never polled again, so no peer must be left to wait for it.
void ShmTransport::give_up() {
  listener_.refuse_all(context_.wake_socket);
  for (const int peer : pending_)
    context_.errors.attempt_quietly([&] { context_.wake_socket.wake(host_.address_of(peer)); });
  for (const Link& link : links_) {
    if (link.rail) link.rail->close();
  }
  context_.needs_attention = true;
}

bool ShmTransport::arm(Wakeups& wakeups) {
  set_sleeping(true);
  if (has_neighbours()) {
    wakeups.watch(poller_.descriptor(), POLLIN);
    wakeups.watch(context_.wake_socket.descriptor(), POLLIN);
  }
  const Instant now = Clock::now();
  const auto wake_at = [&](Instant time) { wakeups.wake_after(std::max<Duration>(time - now, 0s)); };
  for (const int peer : pending_)
    wake_at(link_to(peer).rail ? now : std::max(link_to(peer).next_call, sender_.paused_until()));
  if (listener_.paused_until()) wake_at(*listener_.paused_until());
  if (context_.owes_wakes || !offers_.empty()) wakeups.wake_after(1ms);
  if (!poller_.watches_all()) wakeups.wake_after(DeferredErrors::pause);
  std::atomic_thread_fence(std::memory_order_seq_cst);
  return context_.errors.empty() && std::ranges::none_of(rails_.all(), &ShmRail::has_frame);
}

void ShmTransport::disarm() {
  context_.needs_attention = true;
  set_sleeping(false);
  if (has_neighbours()) was_woken_ |= context_.wake_socket.drain();
}

void ShmTransport::set_sleeping(bool sleeps) {
  sleeps_ = sleeps;
  rails_.set_sleeping(sleeps);
  for (const Link& link : links_) {
    if (link.rail) link.rail->set_sleeping(sleeps);
  }
}

std::unique_ptr<SharedRegion> ShmTransport::create(std::uint64_t key, std::size_t size,
                                                   std::span<const int> peers) {
  learn_neighbours();
  // Collectives cannot fall back halfway, so what can fail comes before the first offer.
  for (const int peer : peers) {
    if (peer == host_.rank() || link_to(peer).rail) continue;
    add_pending(peer);
    call(peer);
    if (!link_to(peer).failure.empty())
      fail("cannot share memory with rank {}: {}", peer, link_to(peer).failure);
  }
  FileDescriptor memory = make_memory(size);
  FileDescriptor room_for_a_socket(checked(fcntl(memory.get(), F_DUPFD_CLOEXEC, 0), "offer shared memory"));
  auto region = std::make_unique<Mapping>(memory);
  offers_.add(key, std::move(memory), peers, host_.rank());
  room_for_a_socket.reset();
  offers_.send(sender_, context_.errors);
  context_.needs_attention |= !offers_.empty();
  return region;
}

std::unique_ptr<SharedRegion> ShmTransport::attach(int owner, std::uint64_t key) {
  const RegionOffers::Id id{owner, key};
  if (std::unique_ptr<SharedRegion> region = regions_.take(id)) return region;
  learn_neighbours();
  try {
    const ShmRail* rail = link_to(owner).rail.get();
    listener_.fail_if_starved();
    if (context_.errors.is_broken() || (rail != nullptr && rail->is_closed()))
      fail("cannot share memory with rank {}: the rail to it is closed", owner);
  } catch (const Error&) {
    regions_.give_up(id);
    throw;
  }
  if (regions_.note_request(id)) last_news_ = Clock::now();
  expects_messages_ = true;  // until the next look: the caller may stop asking, and cannot say so
  return nullptr;
}

void ShmTransport::wake(int peer) {
  ShmRail* rail = links_.empty() ? nullptr : link_to(peer).rail.get();
  if (rail != nullptr) [[likely]]
    return rail->wake_peer();
  if (peer != host_.rank()) wake_by_calling(peer);
}

// The call itself wakes the peer. If the peer has called first, taking its call does.
[[gnu::noinline]] void ShmTransport::wake_by_calling(int peer) noexcept {
  if (context_.errors.is_broken()) return;
  context_.errors.attempt([&] {
    learn_neighbours();
    if (!link_to(peer).failure.empty() || Clock::now() < link_to(peer).next_call) return;
    add_pending(peer);
    call(peer);
  });
  context_.needs_attention = true;
}

}  // namespace plait::shm

std::unique_ptr<plait::Transport> plait::make_shm_transport(TransportHost& host, const Settings& settings) {
  return std::make_unique<shm::ShmTransport>(host, settings, false);
}

std::unique_ptr<plait::Transport> plait::make_watchful_shm_transport(TransportHost& host,
                                                                     const Settings& settings) {
  return std::make_unique<shm::ShmTransport>(host, settings, true);
}
