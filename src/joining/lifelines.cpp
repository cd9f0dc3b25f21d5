#include "joining/lifelines.hpp"

#include <map>

namespace plait::joining {
namespace {

bool is_of_other_launcher(const AddressBook& book, int rank) {
  return book.name_of(rank).job.launcher != book.name_of(book.rank()).job.launcher;
}

}  // namespace

bool has_other_launchers(const AddressBook& book) {
  for (int rank = 0; rank < book.size(); ++rank) {
    if (is_of_other_launcher(book, rank)) return true;
  }
  return false;
}

void Lifelines::connect(const Domain& domain) {
  const AddressBook& book = domain.book;
  std::map<JobName, std::vector<int>> ranks_by_job;
  for (int rank = 0; rank < book.size(); ++rank) {
    if (is_of_other_launcher(book, rank)) ranks_by_job[book.name_of(rank).job].push_back(rank);
  }
  for (const auto& [job, ranks] : ranks_by_job)
    engine_.peers().reach(domain.peer_of(ranks[book.rank() % ranks.size()]));
}

void Lifelines::peer_lost(Peer& peer) noexcept {
  const Domain& domain = engine_.peers().domain_of(peer.id());
  const AddressBook& book = domain.book;
  if (domain.is_leaving || !domain.is_joined() || !is_of_other_launcher(book, peer.target().rank)) return;
  const JobName job = book.name_of(peer.target().rank).job;
  for (int rank = 0; rank < book.size(); ++rank) {
    if (book.name_of(rank).job != job) continue;
    try {
      engine_.peers().record_of(domain.peer_of(rank)).fail_with(peer.loss());
    } catch (const std::bad_alloc&) {
      engine_.peers().give_up_for_want_of_memory(domain.peer_of(rank));
    }
  }
}

}  // namespace plait::joining
