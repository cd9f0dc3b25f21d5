#include "insight/call_timer.hpp"

#include <algorithm>

#include "base/text.hpp"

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
                     bool many_threads, std::optional<std::size_t> most_events, bool& is_timing)
    : engine_(engine),
      is_timing_(is_timing),
      usage_(usage),
      reader_(reader),
      many_threads_(many_threads),
      room_for_events_(most_events) {
  for (int round = 0; round < 16; ++round) {
    const Instant before = Clock::now();
    clock_cost_ = std::min(clock_cost_, Clock::now() - before);
  }
}

CallTimer::Row& CallTimer::row_of(const char* function) {
  std::size_t slot = slot_of(function);
  while (rows_[slot].function != function && rows_[slot].function != nullptr)
    slot = (slot + 1) % rows_.size();
  Row& row = rows_[slot];
  if (row.function != nullptr) return row;
  const std::string name = lower_case(function);
  row = {.function = function,
         .all_timed_to = timed_after_slow_call,
         .number = std::uint16_t(used_rows_.size())};
  row.only_receives = name.find("recv") != name.npos && name.find("sendrecv") == name.npos;
  used_rows_.push_back(&row);
  return row;
}

// --- Calls

void CallTimer::begin_rare(const char* function, std::size_t bytes, int peer, int tag, bool is_packed) {
  Row& row = row_of(function);
  if (is_packed && !row.only_receives) packed_bytes_ += bytes;
  count(row, bytes, peer, tag);
}

void CallTimer::open(std::size_t bytes, int peer, int tag) {
  account_for_untimed(*current_, current_->count - 1);
  current_->accounted = current_->count;
  is_timing_ = true;
  calls_.push_back(
      {current_, std::this_thread::get_id(), {.bytes = bytes, .peer = peer, .tag = tag}, is_heavy(bytes)});
  calls_.back().event.thread =
      thread_numbers_.try_emplace(calls_.back().thread, thread_numbers_.size()).first->second;
  calls_.back().began = Clock::now();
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
  Row& row = *call->row;
  Times& times = call->event.times;
  Times own{std::max(now - call->began - call->in_waits - clock_cost_, Duration())};
  if (call->was_in_vain && late_for_tests_) {
    own.late = own.all;
    blame(waited_for_, *late_for_tests_, own.late);
  }
  times += {own.all + call->in_waits, own.late};
  split_off_setup(times, call->briefly_late, call->began, now);
  row.times += times;

  if (own.all >= slow_call && !call->is_heavy) row.all_timed_to = row.count + timed_after_slow_call;
  if (own.all < slow_call && !call->is_heavy) row.typical = own;
  if (room_for_events_) record(*call);
  row.next_timed = room_for_events_ || row.count < row.all_timed_to ? 0 : row.count + calls_per_sample;
  calls_.erase(calls_.begin() + (call - calls_.data()));
  is_timing_ = !calls_.empty();
}

void CallTimer::account_for_untimed(Row& row, std::uint64_t calls) {
  const auto untimed = std::int64_t(calls - std::exchange(row.accounted, calls));
  row.estimated += {row.typical.all * untimed, row.typical.late * untimed};
  if (late_for_tests_ && row.typical.late != Duration())
    blame(estimated_waits_, *late_for_tests_, row.typical.late * untimed);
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
  event.start = call.began - began_;
  event.call = call.row->number;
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

void CallTimer::wait_began(Token token, Instant now) {
  OpenWait& wait = waits_.emplace_back(OpenWait{token, now, now, now});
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
  if (wait->has_looked || now - wait->idle_since < std::max(least_lateness, look_cost_ * idleness_per_look))
    return;
  wait->late_peers = reader_.late_peers(token);
  wait->has_looked = true;
  look_cost_ = std::min(Clock::now() - now, look_cost_ * 2 + 1us);  // a look may lose its core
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
  if (OpenCall* call = own_call()) {
    call->in_waits += times.all;
    call->event.times.late += times.late;
    call->briefly_late += wait->briefly_late;
  } else {
    split_off_setup(times, wait->briefly_late, wait->began, now);
    row_of(token.function).times += times;
  }
  waits_.erase(waits_.begin() + (wait - waits_.data()));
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

// Samples run a little slower than the calls that they stand for. But no thread has more time than the run.
double CallTimer::trust_in_estimates(Duration run_time) const {
  Duration room = run_time * std::ssize(thread_numbers_);
  Duration estimated{1};
  for (const Row* row : used_rows_) {
    room -= row->times.all;
    estimated += row->estimated.all;
  }
  return std::clamp(to_seconds(room) / to_seconds(estimated), 0.0, 1.0);
}

void CallTimer::finish(RankProfile& profile) {
  profile.epoch_time = epoch_time_;
  profile.run_time = Clock::now() - began_;
  for (Row* row : used_rows_) account_for_untimed(*row, row->count);
  const auto trusted = [trust = trust_in_estimates(profile.run_time)](Duration time) {
    return from_seconds(to_seconds(time) * trust);
  };
  for (const auto& [peer, time] : estimated_waits_) waited_for_[peer] += trusted(time);
  for (Row* row : used_rows_) {
    row->times += {trusted(row->estimated.all), trusted(row->estimated.late)};
    profile.calls.push_back({public_name(row->function), row->count, row->bytes, row->times});
  }
  for (const auto& [peer, time] : waited_for_) profile.waits.push_back({peer, time});
  profile.packed_bytes = packed_bytes_;
  profile.events = std::move(events_);
  room_for_events_.reset();  // another thread's call may yet end
  profile.has_dropped_events = has_dropped_events_;
}

}  // namespace plait::insight
