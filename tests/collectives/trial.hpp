#pragma once

#include "tests/collectives/sim_job.hpp"

namespace plait::coll {

// One collective on made-up data, compared with a naive reference.
struct Trial {
  enum class Reducer : std::uint8_t { sum, own_sum, ordered };  // the last is not commutative

  Collective collective;
  int count = 3;  // of one block or vector; the v forms vary it, down to 0
  int root = 0;   // a rank in the job
  Form form = Form::blocking;
  bool in_place = false;
  bool gaps = false;  // some ranks describe their data with a derived type
  Reducer reducer = Reducer::sum;
  bool uneven = false;          // reduce_scatter with counts
  int throwing_rank = no_rank;  // whose own operation throws
};

// One rank's arguments to a call, and what must become of them.
class Part {
 public:
  virtual ~Part() = default;

  virtual Task begin(Call& call) = 0;
  // Throws on a wrong result, or a write outside it.
  virtual void verify() const = 0;
  // The program uses its buffers for something else. From now on, `verify` throws if they were touched.
  virtual void take_back() {}
};

std::unique_ptr<Part> part_in(const Trial& trial, const Comm& comm);

// Throws on a wrong result, a write outside the result, a failure or a deadlock. `comms` may be the two sides
// of an intercommunicator.
void carry_out(SimJob& job, const SimJob::Comms& comms, const Trial& trial);

}  // namespace plait::coll
