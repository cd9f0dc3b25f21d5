#pragma once

#include <exception>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "base/deferred_errors.hpp"
#include "transports/shm/control_socket.hpp"
#include "transports/shm/mapping.hpp"

namespace plait::shm {

// The regions that other ranks have offered to this one. One that cannot be mapped is no fault of the
// transport's: the error is kept for whoever asks for the region.
class RegionOffers {
 public:
  using Id = std::pair<int, std::uint64_t>;  // owner and key

  void add(const ReceivedControl& offer);
  // Null if the offer has not come. Throws what kept it from being mapped.
  std::unique_ptr<SharedRegion> take(Id id);
  // Returns whether another was asked for last.
  bool note_request(Id id) { return std::exchange(latest_request_, id) != id; }
  // The offer is dropped if it still comes.
  void give_up(Id id) { given_up_.insert(id); }

 private:
  struct Offer {
    std::unique_ptr<Mapping> mapping;
    std::exception_ptr error;
  };

  std::map<Id, Offer> offers_;
  std::optional<Id> latest_request_;
  std::set<Id> given_up_;
};

// This rank's offers that have yet to leave.
class UnsentOffers {
 public:
  bool empty() const { return offers_.empty(); }
  void add(std::uint64_t key, FileDescriptor memory, std::span<const int> peers, int own_rank);
  void send(ControlSender& sender, DeferredErrors& errors) noexcept;

 private:
  struct Offer {
    int peer;
    std::uint64_t key;
    std::shared_ptr<FileDescriptor> memory;
  };

  std::vector<Offer> offers_;
  Instant paused_until_;  // after a shortage
};

}  // namespace plait::shm
