#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/environment.hpp"
#include "base/secret.hpp"

namespace plait {

// A rank's link to whatever started it: Plait's mpirun, a PMI-1 or PMIx launcher, or nothing.
class Bootstrap {
 public:
  virtual ~Bootstrap() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  // Which of the programs on mpirun's command line this rank runs.
  virtual int program_number() const = 0;

  virtual bool is_own_mpirun() const { return false; }

  // Begins an exchange with this rank's card, which may hold any bytes. It waits for no other rank.
  virtual void publish(std::string_view card) = 0;
  // Whether every rank has done so. Ask only if this rank cannot go on without: mpirun then ends the job if
  // one never will. The descriptor turns readable when the answer may have changed.
  virtual bool has_all_cards() = 0;
  // These two are valid from then until the next exchange.
  virtual std::string_view card_of(int rank) const = 0;
  virtual const Secret& secret() const = 0;

  // A barrier that leaves the caller free to progress. The descriptor turns readable when it may have ended.
  virtual void begin_barrier() = 0;
  virtual bool barrier_ended() = 0;
  virtual int descriptor() const = 0;
  // This rank has other ranks to wait for on its way there. mpirun ends the job if one can no longer come.
  virtual void announce_barrier() {}
  // Whether the launcher fails a barrier that some rank is slow to enter.
  virtual bool barrier_has_time_limit() const { return false; }

  // Tells the launcher that this rank leaves in good order.
  virtual void finalize() = 0;
  virtual bool can_rejoin() const = 0;
  // The rest is for a launcher that can. A pause is as finalize, but that no other process may become this
  // rank.
  virtual void pause() {}
  // Takes either back.
  virtual void rejoin() {}
  // Ends the whole job with `exit_code`. Any thread may call it.
  [[noreturn]] virtual void abort(int exit_code) = 0;
};

// The process's variables. Those of Plait's mpirun are set again first, if `env -i` has cleared them.
Environment rank_environment();

// Throws, with the remedy, under a launcher that Plait cannot join.
std::unique_ptr<Bootstrap> join_job(const Environment& environment);

}  // namespace plait
