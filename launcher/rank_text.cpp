#include "launcher/rank_text.hpp"

#include <fmt/core.h>

namespace plait {

std::string name_rank(int job, int rank, std::string_view host) {
  return job == 0 ? fmt::format("rank {} on {}", rank, host)
                  : fmt::format("rank {} of job {} on {}", rank, job, host);
}

std::string describe_placement(int job, const HostPlan& host, std::size_t local_rank,
                               const HostResources& resources) {
  return fmt::format("{}: {}", name_rank(job, host.ranks[local_rank].rank, host.name),
                     resources.ranks[local_rank].description);
}

}  // namespace plait
