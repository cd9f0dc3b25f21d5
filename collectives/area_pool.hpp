#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "collectives/area_lease.hpp"
#include "engine/engine.hpp"

namespace plait::coll {

// Asks a rank to park in a shared area, so that it closes.
struct ParkFrame {
  std::uint64_t type = 30;
  std::uint64_t key = 0;
};

// Bounds the shared areas that one rank maps. Where they are all taken, it closes those that lie idle.
class AreaPool final : public Protocol {
 public:
  // A region that a rank of the job has offered to this one, or may have.
  struct Offer {
    int owner;
    std::uint64_t key;
  };

  explicit AreaPool(EngineCore& engine);

  // Whether the lease may take such an area. If not, a later request may find room.
  bool admits(AreaLease& lease, AreaSize size, int ranks) noexcept;
  // An area could not be made or mapped, so the next requests for that size are refused.
  void note_failure(AreaSize size, const Fault& cause) noexcept;
  // An offer that is never taken would stay mapped.
  void note_unclaimed(const Offer& offer) noexcept;

 private:
  void review() noexcept;
  void drop_unclaimed() noexcept;
  void domain_left(const Domain& domain) noexcept override;
  bool has_room(AreaSize size, std::size_t bytes) const;
  void evict(AreaLease& lease) noexcept;
  void park_arrived(Peer& from, const ParkFrame& frame, Frame rest);

  IntrusiveList<AreaLease> leases_;               // those that have an area, or have asked for one lately
  std::uint64_t clock_ = 0;                       // counts requests
  std::array<std::uint64_t, 3> refuses_until_{};  // by size
  bool has_warned_ = false;
  std::array<std::optional<Offer>, 16> unclaimed_;
  std::size_t offers_noted_ = 0;
};

}  // namespace plait::coll
