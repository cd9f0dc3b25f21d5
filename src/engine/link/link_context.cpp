#include "engine/link/link_context.hpp"

#include "engine/link/peer_link.hpp"

namespace plait {

void LinkContext::warn_once(const std::string& topic, const std::string& message) {
  constexpr Duration warning_interval = std::chrono::minutes(10);
  const auto [last, is_first] = warnings.try_emplace(topic, job.now());
  if (!is_first && job.now() - last->second < warning_interval) return;
  last->second = job.now();
  job.warn_for_all(topic, message);
}

}  // namespace plait
