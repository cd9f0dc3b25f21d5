#include "insight/call_timer.hpp"

#include <algorithm>

namespace plait::insight {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t calls_per_sample =
    127;  // a prime, so as not to fall in step with the program's loops
constexpr std::uint64_t timed_after_slow_call = 64;
constexpr Duration slow_call = 10us;
// A shorter wait is the latency of a message rather than a late peer.
constexpr Duration least_lateness = 20us;
constexpr Duration brief_lateness = 1ms;
// Looking at what a call waits for may search all requests. That gets no more than this part of the time.
constexpr int idleness_per_look = 20;

void blame(std::map<int, Duration>& waits, const std::vector<int>& peers, Duration time) {
  for (const int peer : peers) waits[peer] += time;
}

}  // namespace

CallTimer::CallTimer(const Engine& engine, const coll::Usage& usage, const WaitReader& reader,
                     bool many_threads, std::optional<std::size_t> most_events, bool& is_timing,
                     LiveProfile& memory, std::function<void(Instant)> at_leisure)
    : engine_(engine),
      is_timing_(is_timing),
      usage_(usage),
      reader_(reader),
      many_threads_(many_threads),
      at_leisure_(std::move(at_leisure)),
      sites_(memory),
      room_for_events_(most_events) {
  for (int round = 0; round < 16; ++round) {
    const Instant before = Clock::now();
    clock_cost_ = std::min(clock_cost_, Clock::now() - before);
  }
}

// --- Calls

void CallTimer::begin_rare(const char* function, CallSites::StackPointer stack, std::size_t bytes, int peer,
                           int tag, bool is_packed) {
  SiteCounters& site = sites_.find(function, stack);
  if (site.count == 0) site.all_timed_to = timed_after_slow_call;
  if (is_packed && !site.only_receives) packed_bytes_ += bytes;
  count(site, bytes, peer, tag);
}

void CallTimer::open(std::size_t bytes, int peer, int tag) {
  account_for_untimed(*current_, current_->count - 1);
  current_->accounted = current_->count;
  is_timing_ = true;
  calls_.push_back(
      {current_, std::this_thread::get_id(), {.bytes = bytes, .peer = peer, .tag = tag}, is_heavy(bytes)});
  calls_.back().event.thread =
      thread_numbers_.try_emplace(calls_.back().thread, thread_numbers_.size()).first->second;
  sites_.of_rank().threads = std::ssize(thread_numbers_);
  calls_.back().began = Clock::now();
  publish_open_times(*current_, calls_.back().began);
}

void CallTimer::add_bytes(std::size_t bytes) {
  current_->bytes += bytes;
  if (OpenCall* call = own_call()) {
    call->event.bytes += bytes;
    call->is_heavy |= bytes >= heavy_bytes;
  } else if (bytes >= heavy_bytes) {
    open(bytes, -1, -1);
  }
}

// While one call is timed, so are all that begin. So the thread's latest is the one that it is in.
CallTimer::OpenCall* CallTimer::own_call() {
  const auto call = std::find_if(calls_.rbegin(), calls_.rend(), [](const OpenCall& open) {
    return open.thread == std::this_thread::get_id();
  });
  return call == calls_.rend() ? nullptr : &*call;
}

void CallTimer::end() {
  const Instant now = Clock::now();
  OpenCall* call = own_call();
  if (call == nullptr) return;
  SiteCounters& site = *call->site;
  Times& times = call->event.times;
  Times own{std::max(now - call->began - call->in_waits - clock_cost_, Duration())};
  if (call->was_in_vain && late_for_tests_) {
    own.late = own.all;
    blame(waited_for_, *late_for_tests_, own.late);
  }
  times += {own.all + call->in_waits, own.late};
  split_off_setup(times, call->briefly_late, call->began, now);
  site.times += times;

  if (own.all >= slow_call && !call->is_heavy) site.all_timed_to = site.count + timed_after_slow_call;
  if (own.all < slow_call && !call->is_heavy) site.typical = own;
  if (room_for_events_) record(*call);
  site.next_timed = room_for_events_ || site.count < site.all_timed_to ? 0 : site.count + calls_per_sample;
  calls_.erase(calls_.begin() + (call - calls_.data()));
  is_timing_ = !calls_.empty();
  publish_open_times(site, now);
  at_leisure_(now);
}

void CallTimer::account_for_untimed(SiteCounters& site, std::uint64_t calls) {
  const auto untimed = std::int64_t(calls - std::exchange(site.accounted, calls));
  site.estimated += {site.typical.all * untimed, site.typical.late * untimed};
  if (late_for_tests_ && site.typical.late != Duration())
    blame(estimated_waits_, *late_for_tests_, site.typical.late * untimed);
}

// Setting up needs the peer too. The time until that comes is still the peer's fault.
void CallTimer::split_off_setup(Times& times, Duration briefly_late, Instant began, Instant ended) {
  Duration setup = usage_.setup_time - std::exchange(setup_seen_, usage_.setup_time);
  const PeerDirectory& peers = engine_.peers();
  const std::size_t fresh = peers.records_made() - std::exchange(peers_seen_, peers.records_made());
  for (const Peer* peer : peers.known().last(std::min(fresh, peers.known().size()))) {
    if (peer->id() != engine_.job().rank()) connecting_.push_back(peer->id());
  }
  std::erase_if(connecting_, [&](int id) {
    const Peer* peer = peers.find(id);
    if (peer == nullptr) return true;  // it has disconnected
    const Instant connected = peer->connect_time() ? peer->first_used() + *peer->connect_time() : ended;
    setup = std::max(setup, connected - std::max(began, peer->first_used()));
    return peer->connect_time() || peer->is_lost();
  });
  if (setup <= Duration()) return;
  times.late -= briefly_late;
  times.setup = std::max(std::min(setup, times.all) - times.late, Duration());
}

void CallTimer::record(const OpenCall& call) {
  Event event = call.event;
  event.start = call.began - sites_.of_rank().began;
  event.call = call.site->function_number;
  // A loop of tests would fill the timeline in a moment.
  const bool follows_test = std::exchange(last_event_was_in_vain_, call.was_in_vain);
  if (Event* last = follows_test && call.was_in_vain ? &events_.back() : nullptr;
      last != nullptr && last->thread == event.thread &&
      event.start - (last->start + last->times.all) < brief_lateness) {
    last->times = {event.start + event.times.all - last->start, last->times.late + event.times.late};
    ++last->repeats;
  } else if (events_.size() < *room_for_events_) {
    events_.push_back(event);
  } else {
    room_for_events_.reset();
    has_dropped_events_ = true;
  }
}

// --- Waits

SiteCounters& CallTimer::site_of_wait(const char* function) {
  if (const OpenCall* call = own_call()) return *call->site;
  SiteCounters* latest = latest_site_ < sites_.all().size() ? sites_.all()[latest_site_] : nullptr;
  return latest != nullptr && sites_.belongs_to(*latest, function) ? *latest : sites_.without_site(function);
}

void CallTimer::wait_began(Token token, Instant now) {
  OpenWait& wait = waits_.emplace_back(OpenWait{token, &site_of_wait(token.function), now, now, now});
  // Another thread may do the polling, and then this one is not heard of again before its wait is over.
  if (many_threads_) wait.late_peers = reader_.late_peers(token);
  wait.has_looked = many_threads_;
}

CallTimer::OpenWait* CallTimer::wait_of(Token token) {
  const auto wait = std::find_if(waits_.begin(), waits_.end(),
                                 [&](const OpenWait& open) { return open.token.call == token.call; });
  return wait == waits_.end() ? nullptr : &*wait;
}

// While nothing moves, nothing changes. So one look tells the cause of all idleness between two movements.
void CallTimer::still_waiting(Token token, Instant now, bool moved) {
  OpenWait* wait = wait_of(token);
  if (wait == nullptr) return;
  if (moved) {
    end_idleness(*wait);
    wait->idle_since = now;
  }
  wait->idle_until = now;
  if (!wait->has_looked &&
      now - wait->idle_since >= std::max(least_lateness, look_cost_ * idleness_per_look)) {
    wait->late_peers = reader_.late_peers(token);
    wait->has_looked = true;
    look_cost_ = std::min(Clock::now() - now, look_cost_ * 2 + 1us);  // a look may lose its core
  }
  publish_open_times(*wait->site, now);
  at_leisure_(now);
}

void CallTimer::end_idleness(OpenWait& wait) {
  const Duration idle = wait.idle_until - wait.idle_since;
  if (!std::exchange(wait.has_looked, false) || !wait.late_peers || idle < least_lateness) return;
  wait.late += idle;
  if (idle < brief_lateness) wait.briefly_late += idle;
  blame(waited_for_, *wait.late_peers, idle);
}

void CallTimer::wait_ended(Token token, Instant now) {
  OpenWait* wait = wait_of(token);
  if (wait == nullptr) return;
  end_idleness(*wait);
  Times times{now - wait->began, wait->late};
  SiteCounters& site = *wait->site;
  if (OpenCall* call = own_call()) {
    call->in_waits += times.all;
    call->event.times.late += times.late;
    call->briefly_late += wait->briefly_late;
  } else {
    split_off_setup(times, wait->briefly_late, wait->began, now);
    site.times += times;
  }
  waits_.erase(waits_.begin() + (wait - waits_.data()));
  publish_open_times(site, now);
}

void CallTimer::polled_in_vain(Token token) {
  OpenCall* call = own_call();
  if (call == nullptr || token.function == nullptr) return;
  call->was_in_vain = true;
  if (call->began < next_look_at_test_) return;
  const Instant before = Clock::now();
  late_for_tests_ = reader_.late_peers(token);
  const Duration cost = Clock::now() - before;
  next_look_at_test_ = before + std::min<Duration>(cost * idleness_per_look, 10ms);
  call->is_heavy = true;  // the look makes it a poor sample
}

// --- Results

// For whoever reads the counters before the site's calls and waits have ended.
void CallTimer::publish_open_times(SiteCounters& site, Instant now) {
  SiteCounters::Open open;
  for (const OpenCall& call : calls_) {
    if (call.site != &site) continue;
    open.since = std::min(open.since, call.began);
    open.late += call.event.times.late;
  }
  for (const OpenWait& wait : waits_) {
    if (wait.site != &site) continue;
    open.since = std::min(open.since, wait.began);
    open.late += wait.late;
    if (wait.has_looked && wait.late_peers) open.late_since = std::min(open.late_since, wait.idle_since);
  }
  site.open = open;

  RankCounters& rank = sites_.of_rank();
  if (!calls_.empty() || !waits_.empty()) {
    rank.busy_since = std::min(rank.busy_since, now);
  } else if (rank.busy_since != not_yet) {
    rank.busy += now - std::exchange(rank.busy_since, not_yet);
  }
}

void CallTimer::read(RankProfile& profile) {
  const Instant now = std::min(Clock::now(), sites_.of_rank().ended);
  for (SiteCounters* site : sites_.all()) account_for_untimed(*site, site->count);
  const double trust = read_counters(sites_.counters(), now, profile);
  std::map<int, Duration> waited_for = waited_for_;
  for (const auto& [peer, time] : estimated_waits_)
    waited_for[peer] += from_seconds(to_seconds(time) * trust);
  for (const OpenWait& wait : waits_) {
    if (wait.has_looked && wait.late_peers) blame(waited_for, *wait.late_peers, now - wait.idle_since);
  }
  for (const auto& [peer, time] : waited_for) profile.waits.push_back({peer, time});
  profile.epoch_time = epoch_time_;
  profile.packed_bytes = packed_bytes_;
}

void CallTimer::finish(RankProfile& profile) {
  sites_.of_rank().ended = Clock::now();
  read(profile);
  profile.events = std::move(events_);
  room_for_events_.reset();  // another thread's call may yet end
  profile.has_dropped_events = has_dropped_events_;
}

}  // namespace plait::insight
