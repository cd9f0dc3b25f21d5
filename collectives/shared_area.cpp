#include "collectives/shared_area.hpp"

#include <cstring>

#include "collectives/algorithms.hpp"

namespace plait::coll {
namespace {

// Past both limits, the further communicators that a rank leads use messages. Only what is used takes real
// memory.
constexpr std::size_t most_shared_bytes = std::size_t{512} << 20;
constexpr std::size_t most_regions = 64;

// About a microsecond.
constexpr int looks_in_a_moment = 48;

void warn_of_no_region(const Team& team, const std::exception& cause) {
  team.call.job().warn(fmt::format("a communicator's collectives will be slower: {}", cause.what()));
}

std::unique_ptr<SharedRegion> try_to_create(const Team& team, RegionBudget& budget) {
  const std::size_t bytes = SharedArea::bytes_for(team.size);
  if (budget.live_bytes + bytes > std::max(most_shared_bytes, most_regions * bytes)) return nullptr;
  const std::vector<int> members = team.state.group.job_ranks();
  try {
    return team.call.engine.shared_memory()->create(++budget.keys_used, bytes, std::span(members).subspan(1));
  } catch (const std::exception& error) {
    warn_of_no_region(team, error);
    return nullptr;
  }
}

// False while the offer is on its way.
bool try_to_attach(const Team& team, std::uint64_t key, std::unique_ptr<SharedRegion>& region) {
  try {
    region = team.call.engine.shared_memory()->attach(team.job_rank(0), key);
    return region != nullptr;
  } catch (const std::exception& error) {
    warn_of_no_region(team, error);
    return true;
  }
}

}  // namespace

SharedArea::SharedArea(const Team& team, std::unique_ptr<SharedRegion> region,
                       std::shared_ptr<RegionBudget> budget)
    : segments_(reinterpret_cast<Segment*>(region->bytes().data())),
      rank_(team.rank),
      looks_(team.state.criteria.crowded ? 0 : looks_in_a_moment),
      crowded_(team.state.criteria.crowded),
      needs_fence_(!team.call.job().address_book().sleepers_fence_for_all()),
      known_finished_(team.size),
      job_ranks_(team.state.group.job_ranks()),
      memory_(*team.call.engine.shared_memory()),
      region_(std::move(region)),
      budget_(std::move(budget)) {
  if (budget_) budget_->live_bytes += region_->bytes().size();
}

SharedArea::~SharedArea() {
  if (budget_) budget_->live_bytes -= region_->bytes().size();
}

// A slot never wraps.
std::uint64_t SharedArea::ring_start_for(std::size_t bytes) const {
  const std::size_t left = ring_bytes - ring_head_ % ring_bytes;
  return bytes <= left ? ring_head_ : ring_head_ + left;
}

std::byte* SharedArea::open_in_ring(std::size_t bytes) {
  const std::uint64_t start = ring_start_for(bytes);
  ring_head_ = start + Operands::padded(bytes);
  ring_slot_ = start % ring_bytes;
  return &segments_[rank_].ring[ring_slot_];
}

void SharedArea::add_outstanding(int reader) {
  prefetch_for_writing(&cell_of(step_ + 1, rank_));
  outstanding_[slots_published_++ % cells] = {step_, ring_head_, reader};
  wake(reader);
}

// Readers wake writers only while one waits. It looks again, after a fence, before it sleeps.
bool SharedArea::make_room(std::size_t bytes) {
  awaited_ = no_rank;
  const bool has = reclaim_slots(bytes);
  if (has == waits_for_room_) segments_[0].writers_waiting += has ? -1 : 1;
  waits_for_room_ = !has;
  return has;
}

// A reader's count is a cache miss, so it is read only when there is no room without it.
bool SharedArea::reclaim_slots(std::size_t bytes) {
  const std::uint64_t ring_end = fits_cell(bytes) ? ring_head_ : ring_start_for(bytes) + bytes;
  for (; slots_reclaimed_ != slots_published_; ++slots_reclaimed_) {
    const OutstandingSlot& oldest = outstanding_[slots_reclaimed_ % cells];
    cells_free_until_ = oldest.step + cells;
    const bool has = step_ < cells_free_until_ && ring_end - ring_tail_ <= ring_bytes;
    if (!has_been_read(oldest, !has)) return has;
    ring_tail_ = oldest.ring_end;
  }
  cells_free_until_ = step_ + cells;
  return true;
}

bool SharedArea::has_been_read(const OutstandingSlot& slot, bool look) {
  const Span readers = slot.reader == everyone ? Span{0, static_cast<int>(job_ranks_.size())}
                                               : Span{slot.reader, slot.reader + 1};
  for (int reader = readers.first; reader < readers.end; ++reader) {
    Step& known = known_finished_[reader];
    if (known < slot.step && look) known = segments_[reader].finished.load(std::memory_order_acquire);
    if (known >= slot.step) continue;
    if (look) awaited_ = reader;
    return false;
  }
  return true;
}

void SharedArea::wake(int rank) {
  if (rank >= 0) return memory_.wake(job_ranks_[rank]);
  for (int each = 0; each < std::ssize(job_ranks_); ++each) {
    if (each != rank_) memory_.wake(job_ranks_[each]);
  }
}

// The reader goes on, with bytes that mean nothing.
const std::byte* SharedArea::refuse(Call& call, int writer, std::uint64_t given, std::size_t expected) const {
  call.fail_for_size(job_ranks_[writer], given == failed ? std::nullopt : std::optional(given), expected);
  return segments_[rank_].ring.data();
}

Task open_area(Team team) {
  const SetupTimer timer(team.call);
  std::shared_ptr<RegionBudget> budget;
  std::unique_ptr<SharedRegion> region;
  std::uint64_t key = 0;
  if (team.rank == 0) {
    budget = team.call.collectives.regions();
    region = try_to_create(team, *budget);
    if (region) key = budget->keys_used;
  }

  Call setup = team.call;
  setup.failure.reset();  // even a call that has failed must settle this
  co_await bcast_by_tree(Team(setup, team.state), Buffer::dense(&key, sizeof key), 0, Fan::eight);
  if (key != 0 && !region) co_await Until(setup.engine, [&] { return try_to_attach(team, key, region); });
  if (!region) setup.fail(ErrorClass::no_mem, "no shared region");
  co_await barrier_by_exchange(Team(setup, team.state), Fan::eight);  // which spreads any failure to all
  if (setup.failure) {
    team.state.criteria.shares_memory = false;
    co_return;
  }
  team.state.area = std::make_unique<SharedArea>(team, std::move(region), std::move(budget));
}

}  // namespace plait::coll
