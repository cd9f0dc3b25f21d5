#include "insight/hang_watch.hpp"

#include <poll.h>

#include "base/codec.hpp"
#include "base/text.hpp"

namespace plait::insight {
namespace {

using namespace std::chrono_literals;

constexpr Duration look_interval = 20ms;
// A program that tests less often than this is computing, not hanging.
constexpr Duration longest_gap_between_tests = 1s;

std::uint64_t bytes_moved(const Engine& engine) {
  std::uint64_t bytes = 0;
  for (const Peer* peer : engine.peers().known()) bytes += peer->bytes_sent() + peer->bytes_received();
  return bytes;
}

}  // namespace

HangWatch::HangWatch(const Engine& engine, const WaitReader& reader, std::optional<ReportChannel> channel)
    : engine_(engine),
      reader_(reader),
      timeout_(engine.job().settings().hang_timeout),
      channel_(std::move(channel)) {}

void HangWatch::wait_ended(Token token) {
  std::erase_if(waits_, [&](const Spell& wait) { return wait.token.call == token.call; });
  last_test_ = {};
}

void HangWatch::prepare_to_sleep(Wakeups& wakeups, Instant now) {
  if (channel_) wakeups.watch(channel_->descriptor(), POLLIN);
  for (const Spell& wait : waits_) {
    if (timeout_ != Duration() && !wait.has_raised_alarm) wakeups.wake_after(wait.since + timeout_ - now);
  }
  next_look_ = now;  // whatever ends the sleep must be seen to, or it would end the next one too
}

void HangWatch::look(Instant now, Token test) {
  next_look_ = now + look_interval;
  if (was_asked()) answer(now, test);
  if (timeout_ == Duration()) return;
  for (Spell& wait : waits_) raise_alarm_if_overdue(wait, now, "waited");
  if (test.function != nullptr) follow_tests(now, test);
}

void HangWatch::follow_tests(Instant now, Token test) {
  const std::uint64_t traffic = bytes_moved(engine_);
  if (traffic != traffic_ || now - last_test_ > longest_gap_between_tests) tests_ = {.since = now};
  traffic_ = traffic;
  last_test_ = now;
  tests_.token = test;
  raise_alarm_if_overdue(tests_, now, "polled");
}

bool HangWatch::was_asked() {
  bool asked = false;
  while (channel_ && channel_->receive()) asked = true;
  if (channel_ && channel_->descriptor() < 0) channel_.reset();
  return asked;
}

void HangWatch::answer(Instant now, Token test) {
  WaitReport report;
  for (const Spell& wait : waits_) {
    report.push_back(reader_.report(wait.token));
    report.back().seconds = to_seconds(now - wait.since);
  }
  if (test.function != nullptr) report.push_back(reader_.report(test));
  if (report.empty() || !channel_) return;
  while (report.size() > 1 && to_bytes(report).size() > ReportChannel::largest_payload) report.pop_back();
  channel_->send(ReportPacket::Kind::answer, to_bytes(report));
}

void HangWatch::raise_alarm_if_overdue(Spell& spell, Instant now, std::string_view verb) {
  if (now - spell.since < timeout_ || std::exchange(spell.has_raised_alarm, true)) return;
  const std::string reason =
      fmt::format("has {} for {:g} s in {}", verb, to_seconds(timeout_), public_name(spell.token.function));
  if (channel_ && channel_->send(ReportPacket::Kind::collect, reason)) return;
  // Under another launcher, each rank speaks for itself.
  const std::vector<std::string> lines = split(describe_waits({reader_.report(spell.token)}), "\n");
  engine_.job().warn(fmt::format("this rank {}:\n  {}", reason, join(lines, "\n    ")));
}

}  // namespace plait::insight
