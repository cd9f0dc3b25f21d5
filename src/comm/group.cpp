#include "comm/group.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "comm/hash.hpp"

namespace plait {

struct Group::Table {
  std::vector<int> job_ranks;
  std::vector<int> by_job_rank;  // ranks, sorted by their job ranks; empty if that is their order anyway
  std::uint64_t hash = 0;
};

Group::Group(std::vector<int> job_ranks) : size_(static_cast<int>(job_ranks.size())) {
  if (size_ > 0) first_ = job_ranks[0];
  if (size_ > 1) stride_ = job_ranks[1] - first_;
  const auto breaks_stride = [this](int left, int right) { return right - left != stride_; };
  if (std::adjacent_find(job_ranks.begin(), job_ranks.end(), breaks_stride) == job_ranks.end()) return;

  auto table = std::make_shared<Table>(Table{.job_ranks = std::move(job_ranks)});
  listed_ = table->job_ranks.data();
  table->hash = std::accumulate(listed_, listed_ + size_, hash_with(0, size_), hash_with);
  if (!std::is_sorted(listed_, listed_ + size_)) {
    std::vector<int>& index = table->by_job_rank;
    index.resize(size_);
    std::iota(index.begin(), index.end(), 0);
    std::sort(index.begin(), index.end(),
              [this](int left, int right) { return listed_[left] < listed_[right]; });
  }
  table_ = std::move(table);
}

Group Group::consecutive(int first_job_rank, int size) {
  Group group;
  group.first_ = size > 0 ? first_job_rank : 0;
  group.size_ = size;
  return group;
}

int Group::rank_of(int job_rank) const {
  int rank = size_;
  if (listed_ == nullptr) {
    rank = (job_rank - first_) / stride_;
  } else if (const std::vector<int>& index = table_->by_job_rank; index.empty()) {
    rank = static_cast<int>(std::lower_bound(listed_, listed_ + size_, job_rank) - listed_);
  } else {
    const auto found = std::partition_point(index.begin(), index.end(),
                                            [&](int other) { return listed_[other] < job_rank; });
    if (found != index.end()) rank = *found;
  }
  return rank >= 0 && rank < size_ && this->job_rank(rank) == job_rank ? rank : no_rank;
}

std::vector<int> Group::job_ranks() const {
  std::vector<int> members(size_);
  for (int rank = 0; rank < size_; ++rank) members[rank] = job_rank(rank);
  return members;
}

void Group::check_rank(int rank) const {
  if (rank < 0 || rank >= size_) fail(ErrorClass::rank, "rank {} is not in a group of {}", rank, size_);
}

std::vector<bool> Group::mark(std::span<const int> ranks) const {
  std::vector<bool> named(size_);
  for (const int rank : ranks) {
    check_rank(rank);
    if (named[rank]) fail(ErrorClass::rank, "rank {} is named twice", rank);
    named[rank] = true;
  }
  return named;
}

Group Group::include(std::span<const int> ranks) const {
  mark(ranks);
  std::vector<int> members;
  members.reserve(ranks.size());
  for (const int rank : ranks) members.push_back(job_rank(rank));
  return Group(std::move(members));
}

Group Group::exclude(std::span<const int> ranks) const {
  const std::vector<bool> named = mark(ranks);
  std::vector<int> members;
  for (int rank = 0; rank < size_; ++rank) {
    if (!named[rank]) members.push_back(job_rank(rank));
  }
  return Group(std::move(members));
}

std::vector<int> Group::expand(std::span<const Range> ranges) const {
  std::vector<int> ranks;
  for (const auto [first, last, stride] : ranges) {
    const std::int64_t distance = std::int64_t{last} - first;
    if (stride == 0 || distance * stride < 0) {
      fail(ErrorClass::arg, "a stride of {} does not lead from rank {} to rank {}", stride, first, last);
    }
    const std::int64_t steps = distance / stride;
    check_rank(first);
    check_rank(static_cast<int>(first + steps * stride));
    for (int step = 0; step <= steps; ++step) ranks.push_back(first + step * stride);
    if (std::ssize(ranks) > size_) break;  // one is named twice, which include and exclude report
  }
  return ranks;
}

Group Group::united_with(const Group& other) const {
  std::vector<int> members = job_ranks();
  for (const int member : other.without(*this).job_ranks()) members.push_back(member);
  return Group(std::move(members));
}

Group Group::intersected_with(const Group& other) const { return without(without(other)); }

Group Group::without(const Group& other) const {
  std::vector<int> members = job_ranks();
  std::erase_if(members, [&other](int member) { return other.contains(member); });
  return Group(std::move(members));
}

Likeness Group::compare(const Group& other) const {
  if (size_ != other.size_) return Likeness::unequal;
  Likeness likeness = Likeness::identical;
  for (int rank = 0; rank < size_; ++rank) {
    if (job_rank(rank) == other.job_rank(rank)) continue;
    if (!other.contains(job_rank(rank))) return Likeness::unequal;
    likeness = Likeness::similar;
  }
  return likeness;
}

// Members that are evenly spaced are never listed.
bool Group::operator==(const Group& other) const {
  if (size_ != other.size_ || first_ != other.first_ || stride_ != other.stride_) return false;
  return table_ == other.table_ || (table_ && other.table_ && table_->job_ranks == other.table_->job_ranks);
}

// Both forms begin with the size, and a table has three ranks or more, so no two groups hash the same words.
std::uint64_t Group::hash() const {
  return table_ ? table_->hash : hash_with(hash_with(hash_with(0, size_), first_), stride_);
}

}  // namespace plait
