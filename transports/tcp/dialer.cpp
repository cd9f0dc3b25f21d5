#include "transports/tcp/dialer.hpp"

#include <cerrno>

#include "base/error.hpp"
#include "transports/tcp/socket.hpp"

namespace plait::tcp {
namespace {

constexpr int most_attempts_in_vain = 8;
// A peer that refuses has usually crashed. The launcher knows why, so it gets time to speak first.
constexpr int most_refusals = 5;

}  // namespace

Dialer::Dialer(Context& context, Route route)
    : context_(context),
      route_(std::move(route)),
      path_(context.liveness.path_of(route_)),
      probe_claim_(context.descriptors, DescriptorBudget::Use::other, 0) {}

void Dialer::keep_trying(Instant now, int peer, Purpose purpose, int stream, std::uint64_t generation) {
  call_ = {peer, purpose, route_.local_address, route_.remote_address, stream, generation, true};
  if (path_ != nullptr && path_->is_dead()) return await_path(now);
  if (purpose == Purpose::chunks && does_without_lane(now)) return;
  if (awaits_descriptor()) return;
  if (now >= next_attempt_ && has_got_through()) {
    if (path_ != nullptr) path_->watch(route_);
    if (must_yield_descriptor(now)) {
      patience_ *= 2;
      attempts_in_vain_ = 0;
    } else {
      next_attempt_ = now + longest_redial;
    }
  }
  if (now < next_attempt_) return context_.alarm.ring_by(next_attempt_);
  end_attempt();
  context_.descriptors.may_call() ? proceed() : context_.descriptors.wait_to_call(*this);
}

// One rank of the host probes for all.
void Dialer::await_path(Instant now) {
  handshake_.reset();
  rest(now);
  path_->watch(route_);
  context_.alarm.ring_by(now + Path::time_between_looks);
}

void Dialer::note_urgency(Instant now) {
  if (path_ != nullptr && path_->is_dead()) path_->note_use(now);
}

// Chunks can go among the frames. So only a rail that goes on carrying them closes others for its lane.
bool Dialer::does_without_lane(Instant now) {
  if (context_.owner.is_draining(call_)) {
    unlink();
    return is_starved_ = true;
  }
  if (attempts_ > 0 || context_.descriptors.has_plenty() || std::exchange(has_done_without_, true))
    return false;
  next_attempt_ = now + longest_redial;
  context_.alarm.ring_now();
  return is_starved_ = true;
}

bool Dialer::must_yield_descriptor(Instant now) const {
  const DescriptorBudget& descriptors = context_.descriptors;
  return descriptors.has_waiters() && !handshake_->may_be_accepted() &&
         (descriptors.has_too_many_calls() || now - dialed_ >= patience_);
}

void Dialer::end_attempt() {
  has_probed_ = is_unanswered();
  backlog_was_full_ = finds_backlog_full();
  handshake_.reset();
  drop_probe();
}

void Dialer::proceed() {
  const auto step = [this] { dial(); };
  const bool has_way_out = call_.purpose == Purpose::chunks || context_.descriptors.can_shrink();
  is_starved_ = has_way_out ? !context_.errors.attempt_quietly(step) : !context_.errors.attempt(step);
  dialed_ = Clock::now();
  if (is_starved_) context_.descriptors.shrink(dialed_);
  // An attempt that lacks only its probe needs its time.
  next_attempt_ = is_starved_ && !handshake_ ? context_.errors.retry_time() : dialed_ + redials_.next();
  context_.alarm.ring_by(next_attempt_);
}

void Dialer::dial() {
  FileDescriptor socket = route_.dial(attempts_);
  const int error = errno;
  const int attempt = attempts_++;
  const bool is_congested = has_probed_ && path_ != nullptr && path_->is_congested();
  attempts_in_vain_ = backlog_was_full_ || is_starved_ || is_congested ? 1 : attempts_in_vain_ + 1;
  if (!socket) return on_ending({.error = error, .cause = failure_text(error)});
  handshake_ = std::make_unique<Handshake>(context_, std::move(socket), call_,
                                           [this](const Handshake::Ending& ending) { on_ending(ending); });
  if (!has_probed_) return;
  probe_ = route_.dial(attempt, true);
  probe_claim_.set(DescriptorBudget::Use::other, 1);
}

void Dialer::drop_probe() {
  probe_.reset();
  probe_claim_.set(DescriptorBudget::Use::other, 0);
}

void Dialer::rest(Instant now) {
  unlink();
  attempts_ = attempts_in_vain_ = 0;
  is_starved_ = backlog_was_full_ = false;
  redials_.reset();
  next_attempt_ = now;
  if (!handshake_ && !probe_) return;
  drop_probe();
  if (has_got_through() && !must_yield_descriptor(now)) {
    context_.alarm.ring_by(now + longest_redial);
  } else {
    handshake_.reset();
  }
}

bool Dialer::awaits_peer() const {
  return has_got_through() || finds_backlog_full() || (backlog_was_full_ && is_unanswered());
}

bool Dialer::is_hopeless() const {
  return attempts_in_vain_ >= (refused_ ? most_refusals : most_attempts_in_vain) && !awaits_peer() &&
         !is_starved();
}

bool Dialer::has_got_through() const {
  if (!handshake_) return false;
  const PathState state = path_state(handshake_->socket());
  if (!state.connected || path_ == nullptr) return state.connected;
  path_->hear(state.heard);
  return !path_->is_dead() && !path_->has_lost(state);
}

bool Dialer::is_unanswered() const { return handshake_ && !is_connected(handshake_->socket()); }

bool Dialer::finds_backlog_full() const { return probe_ && is_connected(probe_.get()) && is_unanswered(); }

std::string Dialer::report() const {
  return fmt::format("{} from {} {}: {}", route_.to.text(), route_.from.name, route_.from.ip.text(),
                     outcome_.empty() ? "No answer" : outcome_);
}

void Dialer::on_ending(const Handshake::Ending& ending) {
  refused_ = ending.error == ECONNREFUSED;
  outcome_ = ending.cause;
  // A listener that is short of descriptors drops a caller that has not run for long.
  const bool was_dropped =
      ending.error == end_of_stream || ending.error == ECONNRESET || ending.error == EPIPE;
  if (was_dropped && Clock::now() - dialed_ >= least_age_to_yield_descriptor) attempts_in_vain_ = 0;
  drop_probe();
  handshake_.reset();
}

}  // namespace plait::tcp
