#include "transports/tcp/dialer.hpp"

#include <cerrno>

#include "base/error.hpp"
#include "transports/tcp/socket.hpp"

namespace plait::tcp {

void Dialer::keep_trying(Instant now, int peer, Purpose purpose, int stream, std::uint64_t generation) {
  if (now >= next_attempt_ && has_got_through()) next_attempt_ = now + longest_redial;
  if (now >= next_attempt_) {
    const auto step = [&] {
      dial({peer, purpose, route_.local_address, route_.remote_address, stream, generation, true});
    };
    // Chunks can go among the frames meanwhile.
    is_starved_ =
        purpose == Purpose::chunks ? !context_.errors.attempt_quietly(step) : !context_.errors.attempt(step);
    // An attempt that lacks only its probe needs its time.
    next_attempt_ = is_starved_ && !handshake_ ? context_.errors.retry_time() : now + redials_.next();
  }
  context_.alarm.ring_by(next_attempt_);
}

void Dialer::dial(const CallDetails& call) {
  has_probed_ = is_unanswered();
  backlog_was_full_ = finds_backlog_full();
  handshake_.reset();
  probe_.reset();

  FileDescriptor socket = route_.dial(attempts_);
  const int error = errno;
  const int attempt = attempts_++;
  attempts_in_vain_ = backlog_was_full_ || is_starved_ ? 1 : attempts_in_vain_ + 1;
  if (!socket) return on_ending({.error = error, .cause = failure_text(error)});
  keep_alive(socket.get(), longest_redial);
  handshake_ = std::make_unique<Handshake>(context_, std::move(socket), call,
                                           [this](const Handshake::Ending& ending) { on_ending(ending); });
  if (has_probed_) probe_ = route_.dial(attempt, true);
}

void Dialer::rest(Instant now) {
  attempts_ = attempts_in_vain_ = 0;
  is_starved_ = false;
  redials_.reset();
  next_attempt_ = now;
  probe_.reset();
  if (has_got_through()) {
    context_.alarm.ring_by(now + longest_redial);
  } else {
    handshake_.reset();
  }
  backlog_was_full_ = false;
}

bool Dialer::awaits_peer() const {
  return has_got_through() || finds_backlog_full() || (backlog_was_full_ && is_unanswered());
}

bool Dialer::has_got_through() const {
  if (!handshake_) return false;
  const PathState path = path_state(handshake_->socket());
  return path.connected && !path.stuck;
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
  probe_.reset();
  handshake_.reset();
}

}  // namespace plait::tcp
