#include "engine/link/link_context.hpp"

#include "engine/death_watch.hpp"
#include "engine/link/peer_link.hpp"

namespace plait {

void LinkContext::warn_once(const std::string& topic, const std::string& message) {
  constexpr Duration warning_interval = std::chrono::minutes(10);
  if (host.warning(topic).take(job.now(), warning_interval)) job.warn_for_all(topic, message);
}

void LinkContext::warn_about(int peer, std::string topic, std::string message) {
  if (deaths == nullptr) return warn_once(topic, message);
  deaths->warn_unless_dead(peer, std::move(topic), std::move(message));
}

bool LinkContext::awaits_verdict_on(int peer) const { return deaths != nullptr && deaths->covers(peer); }

}  // namespace plait
