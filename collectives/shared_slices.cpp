// Large reductions in a team's shared area. Each rank reduces one slice, straight from the others' slots.

#include <numeric>

#include "collectives/algorithms.hpp"

namespace plait::coll {
namespace {

// One piece of the vector, divided among its owners at cache lines. The last slices may be short or empty.
struct Slices {
  std::size_t offset(int rank) const { return std::min(rank * longest, total); }
  std::size_t bytes(int rank) const { return offset(rank + 1) - offset(rank); }
  // A writer leaves its own slice out of its slot.
  std::size_t bytes_from(int writer) const { return Operands::padded(total - bytes(writer)); }
  std::size_t offset_from(int writer, int owner) const {
    return offset(owner) - (owner > writer ? bytes(writer) : 0);
  }

  std::size_t start = 0;  // in the vector
  std::size_t total = 0;
  std::size_t longest = 0;
};

// One rank's part. In each round its slot holds its input for one piece, and behind that the sum of its own
// slice of the piece before.
class SlicedReduction {
 public:
  SlicedReduction(const Team& team, const Operands& operands, int root)
      : team_(team),
        area_(team.state.lease.area()),
        operands_(operands),
        root_(root),
        grain_(std::lcm<std::size_t>(operands.unit(), 64)),
        owners_(static_cast<int>(std::clamp<std::size_t>(operands.bytes / least_slice, 1, team.size))),
        pieces_(operands.bytes, std::min(largest_slot, area_.piece_for(operands.bytes) * owners_), grain_) {}

  std::size_t pieces() const { return pieces_.count(); }
  Span owners() const { return {0, owners_}; }
  bool wants_result() const { return root_ == everyone || root_ == team_.rank; }
  std::size_t own_slot_bytes() const { return slot_bytes(0, team_.rank); }

  void begin_round(std::size_t round) {
    recent_ = {Slices{}, recent_[0], recent_[1]};
    if (round >= pieces()) return;
    const std::size_t bytes = pieces_.bytes(round);
    recent_[0] = {pieces_.offset(round), bytes, ((bytes - 1) / (owners_ * grain_) + 1) * grain_};
  }

  void write_input(std::byte* slot) const {
    const Slices& piece = recent_[0];
    const std::size_t before = piece.offset(team_.rank);
    const std::size_t after = piece.offset(team_.rank + 1);
    area_.fill(team_.call, slot, operands_.input + piece.start, before);
    area_.fill(team_.call, slot + before, operands_.input + piece.start + after, piece.total - after);
  }

  // The sum is made elsewhere and copied: a kernel's stores to lines that other cores have read are four
  // times slower than memcpy's.
  void write_sum(SharedArea::Step earlier, std::byte* slot) const {
    const Slices& piece = recent_[1];
    const int rank = team_.rank;
    const std::size_t at = piece.start + piece.offset(rank);
    const auto term = [&](int writer) {
      return writer == rank ? operands_.input + at
                            : earlier_slot(earlier, writer) + piece.offset_from(writer, rank);
    };
    const Scratch spare(team_.call, wants_result() ? 0 : piece.longest);
    std::byte* sum = wants_result() ? operands_.output + at : spare.data();
    operands_.combine_all(team_.call, team_.size, term, sum, piece.bytes(rank));
    if (rank != root_) area_.fill(team_.call, slot + recent_[0].bytes_from(rank), sum, piece.bytes(rank));
  }

  void read_sums(SharedArea::Step earlier) const {
    const Slices& piece = recent_[2];
    for (int owner = 0; owner < owners_; ++owner) {
      if (owner == team_.rank) continue;
      copy_data(team_.call, operands_.output + piece.start + piece.offset(owner),
                earlier_slot(earlier, owner) + recent_[1].bytes_from(owner), piece.bytes(owner));
    }
  }

 private:
  static constexpr std::size_t least_slice = 256;

  std::size_t slot_bytes(int rounds_ago, int writer) const {
    return recent_[rounds_ago].bytes_from(writer) + recent_[rounds_ago + 1].bytes(writer);
  }
  const std::byte* earlier_slot(SharedArea::Step earlier, int writer) const {
    return area_.slot(team_.call, earlier, writer, slot_bytes(1, writer), operands_.bytes);
  }

  const Team& team_;
  SharedArea& area_;
  const Operands& operands_;
  int root_;
  std::size_t grain_;
  int owners_;  // the first ranks, which have a slice each
  Segments pieces_;
  std::array<Slices, 3> recent_{};  // of this round, and of the two before
};

}  // namespace

// A round waits once, for the slots of the round before.
Task reduce_by_slices(Team team, Operands operands, int root) {
  Call& call = team.call;
  SharedArea& area = team.state.lease.area();
  SlicedReduction sliced(team, operands, root);
  const bool owns = sliced.owners().contains(team.rank);

  SharedArea::Step step = 0;
  for (std::size_t round = 0; round <= sliced.pieces() + 1; ++round) {
    const SharedArea::Step earlier = step;
    const bool is_step = round <= sliced.pieces();
    const bool sums = owns && is_step && round > 0;
    const bool collects = sliced.wants_result() && round > 1;
    sliced.begin_round(round);
    if (is_step) step = area.begin_step(call);
    std::byte* slot = nullptr;
    if (sums || round < sliced.pieces()) {
      co_await area.room(call, sliced.own_slot_bytes());
      slot = area.open(sliced.own_slot_bytes());
      sliced.write_input(slot);
    }
    if (sums || collects) co_await area.arrivals(call, earlier, sums ? Span{0, team.size} : sliced.owners());
    if (sums) sliced.write_sum(earlier, slot);
    if (slot != nullptr) area.publish(call, operands.bytes, everyone, false);
    if (collects) sliced.read_sums(earlier);
    if (round > 0) area.finish(earlier);
  }
}

}  // namespace plait::coll
