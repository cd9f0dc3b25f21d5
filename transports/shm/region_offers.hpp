#pragma once

#include <exception>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <utility>

#include "transports/shm/control_socket.hpp"
#include "transports/shm/mapping.hpp"

namespace plait::shm {

// The regions that other ranks have offered to this one. One that cannot be mapped is no fault of the
// transport's: the error is kept for whoever asks for the region.
class RegionOffers {
 public:
  using Id = std::pair<int, std::uint64_t>;  // owner and key

  void add(int owner, const ReceivedControl& offer);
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

}  // namespace plait::shm
