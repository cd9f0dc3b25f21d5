#pragma once

#include <cstdint>
#include <optional>

#include "base/fault.hpp"
#include "base/intrusive_list.hpp"
#include "collectives/block_cache.hpp"
#include "collectives/on_failure.hpp"
#include "comm/comm.hpp"
#include "engine/engine.hpp"

namespace plait::coll {

class Collectives;
class Turn;
struct Sequence;

enum class Form : std::uint8_t { blocking, nonblocking, persistent };

// How the leader of one group reaches that of another, with which it makes an intercommunicator.
struct Bridge {
  Context context;
  int tag;
  int remote_leader;  // its rank in the job
};

// What the coroutines of one run of a collective share on one rank. There are two ways for it to go wrong.
//
// After `fail`, the rank goes through the rest of its steps, and passes the failure on in place of data. So
// its peers do not wait for it, and none takes a result that depends on the failure for good.
//
// After `abort`, it cannot do that. It revokes the call's tag, which aborts the call wherever a rank waits.
// No transfer begins and no coroutine is resumed any more, but all stay in place until the transfers have
// ended.
struct Call {
  // As an aggregate it would be cleared first, with an instruction that is slow to start.
  Call(Collectives& runner, Engine& on_engine, BlockCache& cache, Comm& on_comm, Form in_form, int with_tag)
      : collectives(runner), engine(on_engine), memory(cache), comm(on_comm), form(in_form), tag(with_tag) {}

  Collectives& collectives;
  Engine& engine;
  BlockCache& memory;
  Comm& comm;
  Form form;
  int tag;  // of all its messages; any_tag until `enter` has numbered a blocking call
  Context context = comm.context(Traffic::collective);
  std::uint64_t number = 0;          // in its Sequence
  Sequence* own_sequence = nullptr;  // of a persistent request
  Turn* turn = nullptr;              // of a nonblocking call
  const Group* subgroup = nullptr;   // if only these ranks take part
  std::optional<Bridge> bridge;      // until the leaders have met

  bool may_share_memory = true;
  bool accepts_short_blocks = false;  // as other MPI libraries do in the v forms, and programs rely on

  bool needs_program_thread = false;
  bool is_in_program = false;            // in the program's function, while other threads may run the engine
  bool has_own_thread = false;           // which waits for the call, and alone may run that function
  IntrusiveList<Waiter, Waiter> parked;  // coroutines that are ready, for that thread to resume

  OnFailure on_failure = OnFailure::carry_on;
  bool is_aborted = false;
  Fault failure;                // the first one
  Waiter* observer = nullptr;   // is watched from the abort on
  BlockCache::List in_transit;  // scratch memory that a transfer may have outlived
  // The requests of its transfers. That of an abandoned one stays, even if it has since served another use.
  IntrusiveList<RequestEntry, RequestEntry> transfers;

  Job& job() const { return engine.job(); }
  bool has_open_transfers();

  [[gnu::cold]] void fail(const Fault& fault) noexcept;
  // A rank of the job gave `given` bytes, or passed a failure on, where this one expects `expected`.
  [[gnu::cold]] void fail_for_size(int job_rank, std::optional<std::size_t> given,
                                   std::size_t expected) noexcept;
  [[gnu::cold]] void abort(const Fault& fault) noexcept;
  // For a call whose tag an earlier one had.
  void abort_if_revoked() noexcept;
  // For one that might not wait, and so not notice that its communicator is revoked. Gives whether it is.
  [[gnu::cold]] bool abort_if_closed() noexcept;
};

}  // namespace plait::coll
