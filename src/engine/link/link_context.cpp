#include "engine/link/link_context.hpp"

#include "engine/link/peer_link.hpp"

namespace plait {

void LinkContext::warn_once(const std::string& topic, const std::string& message) {
  constexpr Duration warning_interval = std::chrono::minutes(10);
  if (host.warning(topic).take(job.now(), warning_interval)) job.warn_for_all(topic, message);
}

}  // namespace plait
