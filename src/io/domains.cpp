#include "io/domains.hpp"

#include <unordered_map>

namespace plait::io {
namespace {

// Hosts take turns, so that any number of aggregators is spread over them.
const std::vector<File::Candidate>& candidates_of(File& file) {
  if (!file.candidates.empty()) return file.candidates;
  std::unordered_map<int, int> ranks_on_host;
  std::vector<File::Candidate> all;
  all.reserve(file.comm->size());
  for (int rank = 0; rank < file.comm->size(); ++rank)
    all.push_back(
        {ranks_on_host[file.services.engine.peers().host_of(file.comm->group().job_rank(rank))]++, rank});
  std::ranges::sort(all);
  return file.candidates = std::move(all);
}

// If one number divides the other, each storage server hears from as few aggregators as can be.
Count fitted_to_stripes(Count aggregators, Count stripes) {
  if (aggregators >= stripes) return aggregators - aggregators % stripes;
  for (Count fewer = aggregators; 2 * fewer >= aggregators; --fewer) {
    if (stripes % fewer == 0) return fewer;
  }
  return aggregators;
}

Count aggregators_for(File& file, const Hints& hints) {
  if (hints.aggregators) return std::min<Count>(*hints.aggregators, file.comm->size());
  const auto is_taken = [&](File::Candidate each) { return each.place_on_host < hints.aggregators_per_host; };
  return fitted_to_stripes(std::ranges::count_if(candidates_of(file), is_taken), hints.stripes.value_or(1));
}

}  // namespace

Domains Domains::of(File& file, const Hints& hints) {
  const FileSystem& system = file.stored.system();
  const Count room =
      std::max<Count>(hints.buffer_bytes / 2, 1);  // one window fills while the other is written
  const Count stripe = hints.stripe_bytes.value_or(system.is_local ? std::min(system.transfer_bytes, room)
                                                                   : system.transfer_bytes);
  return {stripe, std::min(stripe, room), aggregators_for(file, hints)};
}

int rank_of_aggregator(File& file, int aggregator) { return candidates_of(file)[aggregator].rank; }

}  // namespace plait::io
