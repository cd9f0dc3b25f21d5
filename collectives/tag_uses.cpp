#include "collectives/tag_uses.hpp"

#include <algorithm>
#include <bit>

#include "base/fault.hpp"
#include "comm/context.hpp"
#include "comm/hash.hpp"
#include "comm/process_numbers.hpp"

namespace plait::coll {

namespace {

// A group's hash begins with its size, which is never this.
constexpr std::uint64_t pair_seed = hash_with(0, UINT64_MAX);

// For the counts that last as long as a joined domain. No communicator has it.
Context context_of(const Domain& domain) { return Context{1} << context_bits | domain.first_peer; }

}  // namespace

// In a joined domain, only the ranks in its book are the same for all members.
std::optional<int> TagUses::take_for_group(Context context, int tag, const Group& group) noexcept {
  const Domain& domain = domain_of(engine_.peers(), group);
  std::uint64_t hash = domain.is_joined() ? hash_with(0, group.size()) : group.hash();
  for (int rank = 0; domain.is_joined() && rank < group.size(); ++rank)
    hash = hash_with(hash, domain.rank_of(group.job_rank(rank)));
  return take(context, domain, hash_with(hash, tag));
}

std::optional<int> TagUses::take_for_pair(Context context, int tag, int peer) noexcept {
  const Domain& domain = engine_.peers().domain_of(peer);
  const auto [low, high] = std::minmax({domain.book.rank(), domain.rank_of(peer)});
  return take(context, domain, hash_with(hash_with(hash_with(pair_seed, tag), low), high));
}

void TagUses::domain_left(const Domain& domain) noexcept { forget(context_of(domain), context_of(domain)); }

void TagUses::forget(Context first, Context last) noexcept {
  counts_.erase(counts_.lower_bound({first, 0}), counts_.upper_bound({last, UINT64_MAX}));
}

std::optional<int> TagUses::take(Context context, const Domain& domain, std::uint64_t hash) noexcept {
  Key key{context, hash};
  // All domains share that context, so each needs counts and tags of its own.
  if (domain.is_joined() && traffic_of(context) == Traffic::from_groups) {
    const auto words = std::bit_cast<std::array<std::uint64_t, 4>>(domain.book.secret().prove({}));
    key = {context_of(domain), hash_with(hash, words[0])};
  }
  unless_out_of_memory([this] { make_spares(); });
  std::uint64_t* count = count_of(key);
  if (count == nullptr) return std::nullopt;
  return static_cast<int>((key.second + (*count)++) % UINT32_MAX);  // never any_tag
}

std::uint64_t* TagUses::count_of(Key key) noexcept {
  if (const auto known = counts_.find(key); known != counts_.end()) return &known->second;
  for (Counts::node_type& spare : spares_) {
    if (spare.empty()) continue;
    spare.key() = key;
    return &counts_.insert(std::exchange(spare, {})).position->second;
  }
  return nullptr;
}

void TagUses::make_spares() {
  for (Counts::node_type& spare : spares_) {
    if (spare.empty()) spare = Counts{{Key{}, 0}}.extract(Key{});
  }
}

}  // namespace plait::coll
