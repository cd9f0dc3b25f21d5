#include "collectives/tag_uses.hpp"

#include <algorithm>

#include "base/fault.hpp"
#include "comm/hash.hpp"

namespace plait::coll {

std::optional<int> TagUses::take_for_group(Context context, int tag, const Group& group) noexcept {
  return take({context, hash_with(group.hash(), tag)});
}

std::optional<int> TagUses::take_for_pair(Context context, int tag, int job_rank,
                                          int other_job_rank) noexcept {
  const auto [low, high] = std::minmax(job_rank, other_job_rank);
  return take({context, hash_with(hash_with(hash_with(0, tag), low), high)});
}

void TagUses::forget(Context first, Context last) noexcept {
  counts_.erase(counts_.lower_bound({first, 0}), counts_.upper_bound({last, UINT64_MAX}));
}

std::optional<int> TagUses::take(Key key) noexcept {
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
