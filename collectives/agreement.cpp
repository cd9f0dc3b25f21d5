// Settings::check: every rank learns every rank's signature, so all come to the same verdict.

#include <algorithm>
#include <map>

#include "base/number_ranges.hpp"
#include "base/text.hpp"
#include "collectives/algorithms.hpp"

namespace plait::coll {
namespace {

struct Claim {
  std::uint64_t bytes;
  std::int32_t root;  // a rank in the domain, or no_rank
  Collective collective;
  Form form;
  bool abstains;  // MPI_PROC_NULL as the root, whose other arguments mean nothing
  std::array<char, 17> operation;
  std::uint32_t counts_digest;
};

Claim claim_of(const Call& call, const Signature& signature) {
  const Domain& domain = call.comm.domain();
  Claim claim{signature.bytes, no_rank, signature.collective, call.form};
  if (signature.root >= 0) claim.root = domain.rank_of(call.comm.peers().job_rank(signature.root));
  if (signature.root == root_is_here) claim.root = domain.book.rank();
  const Collective kind = signature.collective;
  claim.abstains = signature.root == no_rank && (kind == Collective::reduce ||
                                                 (kind >= Collective::bcast && kind <= Collective::scatterv));
  if (signature.reduction != nullptr) {
    signature.reduction->operation.name().copy(claim.operation.data(), claim.operation.size() - 1);
  }
  const std::string_view counts(reinterpret_cast<const char*>(signature.counts.data()),
                                signature.counts.size_bytes());
  claim.counts_digest = static_cast<std::uint32_t>(std::hash<std::string_view>()(counts));
  return claim;
}

std::string name_of_call(const Claim& claim) {
  if (claim.collective == construction) return "making a communicator";
  return fmt::format("{}{}", claim.form == Form::nonblocking ? "nonblocking " : "",
                     name_of(claim.collective));
}

// The ranks of an intercommunicator's two groups are told apart by their ranks in the job.
class Verdict {
 public:
  Verdict(const Team& team, const std::vector<Claim>& claims) : team_(team), claims_(claims) {}

  int name_of(int job_rank) const {
    return team_.call.comm.is_inter() ? team_.call.comm.domain().rank_of(job_rank)
                                      : team_.group().rank_of(job_rank);
  }

  // Fails the call unless `describe` says the same of all claims. An empty text fits any.
  template <class Describe>
  void compare(ErrorClass error_class, std::string_view subject, const Describe& describe) const {
    std::map<std::string, std::vector<int>> parties;
    for (int rank = 0; rank < team_.size; ++rank)
      parties[describe(claims_[rank])].push_back(name_of(team_.job_rank(rank)));
    parties.erase("");
    if (parties.size() < 2) return;
    std::vector<std::pair<std::string, std::vector<int>>> by_size(parties.begin(), parties.end());
    std::stable_sort(by_size.begin(), by_size.end(), [](const auto& left, const auto& right) {
      return left.second.size() > right.second.size();
    });
    constexpr std::size_t most_parties = 4;
    std::vector<std::string> views;
    for (const auto& [text, ranks] : std::span(by_size).first(std::min(by_size.size(), most_parties))) {
      views.push_back(fmt::format("{} on {}", text, name_ranks(ranks)));
    }
    if (by_size.size() > most_parties) views.emplace_back("and others");
    const auto message = [&] {
      return fmt::format("the ranks{} disagree on {}: {}",
                         team_.call.comm.is_inter() ? " (numbered as in the job)" : "", subject,
                         join(views, "; "));
    };
    team_.call.fail({error_class, message});
  }

 private:
  const Team& team_;
  const std::vector<Claim>& claims_;
};

void judge(const Team& team, const std::vector<Claim>& claims) {
  const Verdict verdict(team, claims);
  verdict.compare(ErrorClass::other, "which collective to call", name_of_call);
  verdict.compare(ErrorClass::root, "the root", [&](const Claim& claim) {
    return claim.root == no_rank
               ? ""
               : fmt::format("root {}", verdict.name_of(team.call.comm.domain().peer_of(claim.root)));
  });
  verdict.compare(ErrorClass::op, "the reduction", [](const Claim& claim) {
    return std::string(claim.abstains ? "" : claim.operation.data());
  });
  verdict.compare(ErrorClass::count, "the size of the data", [](const Claim& claim) {
    return claim.abstains ? "" : fmt::format("{} bytes", claim.bytes);
  });
  verdict.compare(ErrorClass::count, "recvcounts", [](const Claim& claim) {
    return fmt::format("a list with the digest {:08x}", claim.counts_digest);
  });
}

}  // namespace

Task check_agreement(Call& call, Signature signature) {
  const Team team = whole_team_of(call);
  std::vector<Claim> claims(team.size);
  claims[team.rank] = claim_of(call, signature);
  co_await allgather_by(Algorithm::bruck, team, reinterpret_cast<std::byte*>(claims.data()),
                        Partition::even(sizeof(Claim)));
  if (!call.failure) judge(team, claims);
}

}  // namespace plait::coll
