#pragma once

#include <optional>

#include "engine/envelope.hpp"

namespace plait {

// What the error handlers of a rank's communicators make of a lost peer. It is asked with the engine held, on
// any thread.
class LossPolicy {
 public:
  // Whether every communicator that has the peer would end the job at its first error.
  virtual bool is_fatal(int peer) const = 0;
  // As Job::loss_that_ends_wildcards.
  virtual std::optional<int> loss_that_ends_wildcards(Context context) const = 0;

 protected:
  ~LossPolicy() = default;
};

}  // namespace plait
