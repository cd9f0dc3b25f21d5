#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <memory>
#include <vector>

#include "base/processor.hpp"
#include "collectives/shapes.hpp"
#include "collectives/slot_copier.hpp"
#include "collectives/team.hpp"
#include "plait/transport.hpp"

namespace plait::coll {

inline constexpr int everyone = -4;  // in place of a rank

// The regions that one rank has made and still holds.
struct RegionBudget {
  std::size_t live_bytes = 0;
};

// A call's data is never cut into pieces shorter than this.
inline constexpr std::size_t least_piece = 4 << 10;

// The memory that the ranks of a team share. Every line of it but `writers_waiting` has one writer, once it
// is open.
//
// All ranks count the same steps. In each, a rank may publish one slot, and it says when it has finished with
// the slots of the others. A small slot lies in the cache line of its stamp, and a larger one in the writer's
// ring. So a writer can be many steps ahead, and waits only when it needs room that is still being read.
//
// Steps count from their call's number, so ranks that abort a call at different steps agree again in the
// next.
class SharedArea {
 public:
  using Step = std::uint64_t;  // the call's number, and below that the step's within the call

  static std::size_t bytes_for(int ranks) { return ranks * sizeof(Segment); }

  // `budget` is null except on the rank that made the region.
  SharedArea(const Team& team, std::unique_ptr<SharedRegion> region, std::shared_ptr<RegionBudget> budget);
  ~SharedArea();

  // It opens when all ranks have made theirs, and then does so for all.
  bool is_open() const { return is_open_; }
  bool try_to_open();
  // A rank of the team, or everyone else.
  void wake(int rank);

  // How much of `bytes` to pass in one step. Ranks that run side by side gain from short steps, which
  // overlap. Ranks that take turns on a core lose by them.
  std::size_t piece_for(std::size_t bytes) const {
    return crowded_ ? largest_slot : std::clamp(bytes / 4 / 64 * 64, least_piece, largest_slot / 2);
  }

  Step begin_step(const Call& call) { return step_ = std::max(step_ + 1, first_step_of(call)); }
  void skip_rest_of(const Call& call) noexcept;
  // For reports: a rank of the job that this one is waiting for here, or no_rank.
  int awaited() const { return awaited_ == no_rank ? no_rank : job_ranks_[awaited_]; }

  // The loss of the awaited rank ends the wait too.
  template <class Condition>
  auto until(Call& call, Condition condition) {
    return Until(call, condition,
                 [this, &call] { return call.engine.is_screening() ? loss_of_awaited(call) : nullptr; });
  }

  // A writer awaits room, fills the slot that `open` gives, and publishes it for one reader or everyone.
  // `total` stands for the call's size, on which readers must agree. `ends_call` is only a hint.
  bool has_room(std::size_t bytes) { return (fits_cell(bytes) && is_cell_free()) || make_room(bytes); }
  auto room(Call& call, std::size_t bytes) {
    return until(call, [this, bytes] { return has_room(bytes); });
  }
  std::byte* open(std::size_t bytes) {
    ring_slot_ = in_cell;
    return fits_cell(bytes) ? cell_of(step_, rank_).payload.data() : open_in_ring(bytes);
  }
  void fill(Call& call, std::byte* slot, const std::byte* from, std::size_t bytes) {
    copier_.copy(slot, from, bytes);
    call.job().charge_for_memory_work(bytes);
  }
  void publish(const Call& call, std::size_t total, int reader, bool ends_call) {
    Cell& cell = cell_of(step_, rank_);
    if (ring_slot_ != in_cell) std::memcpy(cell.payload.data(), &ring_slot_, sizeof ring_slot_);
    cell.total = call.failure ? failed : total;
    cell.stamp.store(step_, std::memory_order_release);
    add_outstanding(reader, ends_call);
  }

  // A reader awaits the slots of some ranks, reads them, and finishes the step. So does one that reads
  // nothing. Ranks that are in step arrive within a moment, and looking here is faster than waiting in the
  // engine.
  bool arrive_soon(Step step, Span writers) const {
    for (int looks = looks_; !have_arrived(step, writers); relax()) {
      if (looks-- == 0) return false;
    }
    return true;
  }
  auto arrivals(Call& call, Step step, Span writers) {
    return until(call, [this, step, writers]() mutable {
      awaited_ = have_arrived(step, writers) ? no_rank : writers.first;
      return awaited_ == no_rank;
    });
  }
  const std::byte* slot(Call& call, Step step, int writer, std::size_t bytes, std::size_t total) const {
    const Cell& cell = cell_of(step, writer);
    if (cell.total != total) [[unlikely]]
      return refuse(call, writer, cell.total, total);
    return fits_cell(bytes) ? cell.payload.data() : &segments_[writer].ring[cell.ring_offset()];
  }
  void finish(Step step) {
    segments_[rank_].finished.store(step, std::memory_order_release);
    if (needs_fence_) std::atomic_thread_fence(std::memory_order_seq_cst);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (segments_[0].writers_waiting.load(std::memory_order_relaxed) != 0) [[unlikely]]
      wake(everyone);
  }

 private:
  static constexpr int step_bits = 32;
  // The first steps of calls take one half of the cells in turn, and the further steps the other half.
  static constexpr std::size_t cells = 256;
  // At least four: a writer may hold two slots, with padding, and a slot never wraps.
  static constexpr std::size_t ring_bytes = 8 * largest_slot;
  static constexpr std::uint64_t failed = ~std::uint64_t{0};   // in place of a total
  static constexpr std::uint32_t in_cell = ~std::uint32_t{0};  // in place of an offset in the ring

  struct alignas(64) Cell {
    std::uint32_t ring_offset() const {
      std::uint32_t offset = 0;
      std::memcpy(&offset, payload.data(), sizeof offset);
      return offset;
    }

    std::atomic<Step> stamp;
    std::uint64_t total;
    std::array<std::byte, 48> payload;  // or the offset in the ring
  };
  struct Segment {
    alignas(128) std::atomic<Step> finished;
    alignas(128) std::atomic<int> writers_waiting;  // for room; the first segment counts them all
    alignas(128) std::array<std::atomic<bool>, most_sharers> has_joined;  // likewise
    alignas(128) std::array<Cell, cells> cell;
    alignas(4096) std::array<std::byte, ring_bytes> ring;
  };
  // A slot of this rank that may still be read.
  struct OutstandingSlot {
    Step step;
    std::uint64_t ring_end;
    int reader;
  };

  static bool fits_cell(std::size_t bytes) { return bytes <= sizeof(Cell::payload); }
  static Step first_step_of(const Call& call) { return Step{call.number} << step_bits; }
  static std::size_t cell_index(Step step) {
    constexpr std::size_t half = cells / 2;
    constexpr std::size_t call_stride = 17;  // past as many slots of a long call as the ring holds
    const Step call = step >> step_bits;
    const auto within = static_cast<std::uint32_t>(step);
    return within == 0 ? call % half : half + (call * call_stride + within) % half;
  }
  Cell& cell_of(Step step, int writer) const { return segments_[writer].cell[cell_index(step)]; }
  bool is_cell_free() const { return cell_free_after_[cell_index(step_)] <= slots_reclaimed_; }
  // Drops the writers that have, from the front.
  bool have_arrived(Step step, Span& writers) const {
    for (; writers.size() > 0; ++writers.first) {
      if (writers.first != rank_ &&
          cell_of(step, writers.first).stamp.load(std::memory_order_acquire) != step)
        return false;
    }
    return true;
  }
  const Fault* loss_of_awaited(const Call& call) const;
  std::uint64_t ring_start_for(std::size_t bytes) const;
  std::byte* open_in_ring(std::size_t bytes);
  void add_outstanding(int reader, bool ends_call);
  bool make_room(std::size_t bytes);
  bool reclaim_slots(std::size_t bytes);
  bool has_been_read(const OutstandingSlot& slot, bool look);
  [[gnu::cold]] const std::byte* refuse(Call& call, int writer, std::uint64_t given,
                                        std::size_t expected) const;

  Segment* segments_;
  int rank_;
  int looks_;
  bool crowded_;
  bool needs_fence_;  // between a store and the look at who waits for it
  bool is_open_ = false;
  bool waits_for_room_ = false;
  int awaited_ = no_rank;
  std::uint32_t ring_slot_ = in_cell;  // of the open slot; readers poll the cell, so that gets it last
  Step step_ = 0;
  std::uint64_t ring_head_ = 0;  // both only grow
  std::uint64_t ring_tail_ = 0;
  std::uint64_t slots_published_ = 0;
  std::uint64_t slots_reclaimed_ = 0;
  SlotCopier copier_;
  std::vector<Step> known_finished_;
  std::vector<int> job_ranks_;
  SharedMemory& memory_;
  std::unique_ptr<SharedRegion> region_;
  std::shared_ptr<RegionBudget> budget_;
  std::array<OutstandingSlot, cells> outstanding_{};
  std::array<std::uint64_t, cells> cell_free_after_{};  // so many slots have been reclaimed
};

// Gives the team an open area, or else settles that it shares no memory. All its ranks get the same outcome.
// A rank whose call is aborted first goes on from there in its next call.
Task open_area(Team team);

}  // namespace plait::coll
