#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace plait {

inline constexpr int no_rank = -2;  // MPI_PROC_NULL, and MPI_UNDEFINED where a rank is expected

enum class Likeness : std::uint8_t { identical, congruent, similar, unequal };

// An ordered set of peers, which within a job are its ranks. It is a value that is cheap to copy. Evenly
// spaced members take no memory, and the copies of any other group share one table. Bad ranks and ranges
// throw Error.
class Group {
 public:
  struct Range {
    int first;
    int last;
    int stride;
  };

  Group() = default;
  explicit Group(std::vector<int> job_ranks);
  static Group consecutive(int first_job_rank, int size);

  int size() const { return size_; }
  int job_rank(int rank) const { return listed_ != nullptr ? listed_[rank] : first_ + rank * stride_; }
  // no_rank for one that is not a member.
  int rank_of(int job_rank) const;
  bool contains(int job_rank) const { return rank_of(job_rank) != no_rank; }
  std::vector<int> job_ranks() const;

  Group include(std::span<const int> ranks) const;
  Group exclude(std::span<const int> ranks) const;
  // The ranks that the ranges name, for include and exclude.
  std::vector<int> expand(std::span<const Range> ranges) const;
  Group united_with(const Group& other) const;
  Group intersected_with(const Group& other) const;
  Group without(const Group& other) const;

  // Never congruent.
  Likeness compare(const Group& other) const;
  // The same members, in the same order.
  bool operator==(const Group& other) const;
  // All ranks get the same for equal groups.
  std::uint64_t hash() const;

 private:
  struct Table;

  void check_rank(int rank) const;
  std::vector<bool> mark(std::span<const int> ranks) const;

  const int* listed_ = nullptr;  // in `table_`
  int first_ = 0;
  int stride_ = 1;
  int size_ = 0;
  std::shared_ptr<const Table> table_;
};

}  // namespace plait
