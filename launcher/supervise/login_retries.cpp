#include "launcher/supervise/login_retries.hpp"

#include "base/error.hpp"
#include "launcher/control/timing.hpp"
#include "launcher/start/kubernetes.hpp"

namespace plait {

bool LoginRetries::schedule(int host, const LoginFailure& failure, Duration stalled_for,
                            EventLoop::Handler attempt) {
  const std::string& name = job_.hosts[host].name;
  const bool may_be_late = is_pod(name, job_.environment);
  if (failure.cause.empty() || (!may_be_late && stalled_for >= failure.patience)) return false;

  if (noted_.insert(&failure).second) {
    const Duration limit =
        may_be_late || has_run_out(failure.patience, host_timeout_) ? host_timeout_ : failure.patience;
    note_(fmt::format("cannot log in to {} yet: {}; trying again{}", name, failure.cause,
                      limit == Duration() ? "" : fmt::format(" for up to {} s", to_seconds(limit))));
  }
  // Logins that were dropped together must not come back together.
  Retry& retry = retries_[host];
  const double share = std::uniform_real_distribution(0.5, 1.5)(jitter_);
  retry.timer = loop_.after(from_seconds(share * to_seconds(retry.delays.next())), std::move(attempt));
  return true;
}

}  // namespace plait
