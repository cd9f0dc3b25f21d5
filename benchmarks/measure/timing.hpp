#pragma once

#include <cstdint>

#include "base/clock.hpp"
#include "benchmarks/measure/test.hpp"

namespace plait::bench {

// Something to time, in batches of rounds. Only `round` is timed.
class Trial {
 public:
  virtual ~Trial() = default;

  // Gives the send buffers new contents for the next batch.
  virtual void prepare(std::uint64_t /*batch*/) {}
  // Returns how much of the time went into rewriting buffers, which does not count.
  virtual Duration round(std::uint64_t number) = 0;
  // Throws if what the last round received is wrong.
  virtual void verify() {}
  // A passive rank runs no rounds and is not timed. It waits for the others in a blocking MPI call.
  virtual bool is_passive() const { return false; }
  // Whether the ranks start together, and the last to finish gives the time. None may then be passive.
  virtual bool is_timed_by_slowest() const { return false; }
};

// An untimed round ahead of each batch warms caches, and drains the burst that a shaped link saves up when
// idle.
enum class LeadIn { one_round, none };

// The median over batches of the mean over active ranks, or of the slowest rank's time. All ranks of the team
// call it, and get the same answer.
double seconds_per_round(const Context& context, Trial& trial, LeadIn lead_in = LeadIn::one_round);

}  // namespace plait::bench
