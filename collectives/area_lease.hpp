#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <utility>

#include "base/intrusive_list.hpp"
#include "comm/group.hpp"

namespace plait::coll {

class SharedArea;

// A small area serves the calls that put up to `least_piece` in a slot, and a large one serves all.
enum class AreaSize : std::uint8_t { none, small, large };

// One rank's hold on its team's shared area. Whether the area serves a call is the same on all ranks.
class AreaLease : public ListHook<> {
 public:
  AreaLease();
  ~AreaLease();

  // Calls go by their numbers. If it is true, the rank must begin a step before it next waits.
  bool serves(std::uint64_t call, AreaSize size) {
    return call < serves_below_[static_cast<std::size_t>(size)] || (area_ && renew(call, size));
  }
  SharedArea& area() const { return *area_; }
  void skip_past(std::uint64_t call) noexcept;
  // For reports: a rank of the job that this one waits for here, or no_rank.
  int awaited() const;

  // --- Opening (open_area.cpp)

  // False if this call has asked before.
  bool note_request(std::uint64_t call) { return std::exchange(asked_in_, call) != call; }
  void await_offer(int job_rank) { awaited_leader_ = job_rank; }
  // The area joins as a candidate. Settling makes it the lease's area if it has opened, and else drops it.
  SharedArea& propose(std::unique_ptr<SharedArea> candidate) noexcept;
  void settle() noexcept;

 private:
  friend class AreaPool;

  static constexpr std::uint64_t never = ~std::uint64_t{0};

  bool renew(std::uint64_t call, AreaSize size);
  void resume_service();
  // Gives how many ranks are parked now, or 0 if this one cannot be.
  int park();
  void drop() noexcept;

  std::array<std::uint64_t, 3> serves_below_{never};  // by size
  std::unique_ptr<SharedArea> area_;
  std::unique_ptr<SharedArea> candidate_;
  std::uint64_t asked_in_ = never;
  int awaited_leader_ = no_rank;
  bool is_parked_ = false;

  // For the pool, by its clock.
  std::uint64_t asked_at_ = 0;
  std::uint64_t used_at_ = 0;
  std::uint64_t step_seen_ = never;
};

}  // namespace plait::coll
