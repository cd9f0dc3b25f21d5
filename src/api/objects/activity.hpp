// Requests that are more than one send or receive of the engine. Everything here is for use inside a Guard.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "api/objects/communicator.hpp"
#include "api/objects/failure.hpp"
#include "base/wait_report.hpp"
#include "engine/request.hpp"

namespace plait::api {

struct Outcome {
  Status status;
  std::optional<Failure> failure;  // its code is that of status.error, unless that is success
  bool is_verbatim = false;        // source and tag are the program's own numbers
};

// What a receive from MPI_PROC_NULL gives.
inline constexpr Status status_from_nobody{.source = no_rank};

// Of a send or receive that is done.
Outcome outcome_of(const Request& request);

// Its handle names a request of the engine that only holds it; see hold.
class Activity : public RequestExtension {
 public:
  enum class Life : std::uint8_t { single_use, persistent, shared };

  explicit Activity(Ref<Communicator> comm = {}, Life life = Life::single_use)
      : comm(std::move(comm)), life(life), is_active(life != Life::persistent) {}

  // Any thread that holds the engine may ask.
  virtual bool is_done() const = 0;
  virtual Outcome outcome() { return {}; }
  // The engine's requests that it stands for. A receive is the second.
  virtual std::array<const Request*, 2> parts() const { return {}; }
  // Or, if it has no parts, what it waits for.
  virtual Awaited awaited() const { return {.kind = Awaited::Kind::own_request}; }
  // Or the communicator that it is a collective on, if that is not the program's.
  virtual const Comm* own_collective() const { return nullptr; }
  // The program has seen it complete.
  virtual void conclude() {}
  // Only for a persistent one.
  virtual void start() {}
  virtual void cancel() {}
  // The program has freed its handle. False keeps the request, for the activity to release later.
  virtual bool abandon() { return true; }

  const Ref<Communicator> comm;
  const Life life;
  bool is_active;
};

Request& hold(std::unique_ptr<Activity> activity);

// Null for a plain send or receive.
inline Activity* activity_of(const Request& request) { return static_cast<Activity*>(request.owner); }

inline bool is_active(const Request& request) {
  const Activity* activity = activity_of(request);
  return activity == nullptr || activity->is_active;
}

// An inactive request counts as complete.
inline bool is_complete(const Request& request) {
  const Activity* activity = activity_of(request);
  return activity == nullptr ? request.done() : !activity->is_active || activity->is_done();
}

// Where deaths are survived: the failure, not yet acknowledged, because of which the program must not wait
// for this request. That is a receive from any source which nothing has matched, or it stands for one. Else
// null.
[[gnu::cold]] const Fault* interruption_of(const Request& request);

// One request that stands for any number of operations that completed at once.
Request& hold_shared(const Status& status);
// Completes when all that the buffer holds now has been sent. The buffer may be null.
Request& hold_flush(const std::shared_ptr<SendBuffer>& buffer);

}  // namespace plait::api
