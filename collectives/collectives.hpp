#pragma once

#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

#include "collectives/acknowledgments.hpp"
#include "collectives/area_pool.hpp"
#include "collectives/arguments.hpp"
#include "collectives/background.hpp"
#include "collectives/consensus.hpp"
#include "collectives/grace_period.hpp"
#include "collectives/on_failure.hpp"
#include "collectives/revocation_flood.hpp"
#include "collectives/run.hpp"
#include "collectives/selection.hpp"
#include "collectives/tag_uses.hpp"
#include "collectives/tags.hpp"
#include "collectives/team.hpp"

namespace plait::coll {

class DomainFactory;

// Runs one rank's collectives: any function of operations.hpp or construction.hpp, in any form.
//
//   collectives.run(driver, comm, OnFailure::carry_on, bcast, buffer, root);
//   Request& request = collectives.start(comm, bcast, buffer, root);
//
// Destroy it before the communicators, and those before the engine. It ends the requests that are left.
class Collectives {
 public:
  template <class... Parameters>
  using Function = Task (*)(Call&, Parameters...);

  // Throws if Settings::algorithms has a bad name.
  Collectives(Engine& engine, Communicators& communicators);
  ~Collectives();

  // Returns when this rank's part is over, or throws Error. `driver` has Driver's wait_until.
  template <class Driver, class... Parameters>
  [[gnu::flatten]] void run(Driver& driver, Comm& comm, OnFailure on_failure,
                            Function<Parameters...> function, std::type_identity_t<Parameters>... arguments) {
    Run run = blocking_run(comm);
    run.call.on_failure = on_failure;
    run.call.has_own_thread = true;
    run.begin([&](Call& call) { return function(call, arguments...); });
    run.complete(driver);
  }

  // The request keeps the arguments, their layouts and the communicator. It may be done already. If this or
  // `prepare` throws, nothing has begun.
  template <class... Parameters>
  Request& start(Comm& comm, Function<Parameters...> function, std::decay_t<Parameters>... arguments) {
    Request& request = open(std::make_unique<BackgroundCall<Parameters...>>(
        *this, comm, Form::nonblocking, function, std::move(arguments)...));
    Background::of(request).launch();
    return request;
  }

  // A persistent request, which is done until restart.
  template <class... Parameters>
  Request& prepare(Comm& comm, Function<Parameters...> function, std::decay_t<Parameters>... arguments) {
    Request& request = open(std::make_unique<BackgroundCall<Parameters...>>(
        *this, comm, Form::persistent, function, std::move(arguments)...));
    engine_.complete(request);
    return request;
  }
  void restart(Request& request) noexcept;

  // In place of a call that this rank cannot even begin: the others' calls fail, and do not wait for it.
  void decline(Comm& comm, Form form, const Fault& cause) noexcept;

  // Explains status.error of a request from start or prepare.
  static std::string_view failure_of(const Request& request);

  Run blocking_run(Comm& comm) { return {*this, engine_, memory_, comm, Form::blocking, any_tag}; }
  [[gnu::always_inline]] void number_blocking_call(Call& call, Collective kind) noexcept {
    call.number = call.comm.collectives_made.blocking++;
    call.tag = blocking_tags.take(engine_, call.context, call.number) +
               (checks_agreement_ ? 0 : static_cast<int>(kind));
  }

  Communicators& communicators() const { return communicators_; }
  const Selector& selector() const { return selector_; }
  TagUses& tag_uses() { return tag_uses_; }
  Usage& usage() { return usage_; }
  bool checks_agreement() const { return checks_agreement_; }
  AreaPool& areas() { return areas_; }
  RevocationFlood& revocations() { return revocations_; }
  GracePeriod& grace_period() { return grace_period_; }
  Acknowledgments& acknowledgments() { return acknowledgments_; }
  Consensus& consensus() { return consensus_; }

  DomainFactory* domain_factory = nullptr;  // needed to join other jobs

 private:
  friend class Background;

  Request& open(std::unique_ptr<Background> background);
  // Takes the communicator's next number of that form.
  std::uint64_t count_call(Comm& comm, Form form) noexcept;
  int take_tag(const Comm& comm, Form form, std::uint64_t number, std::uint64_t run) noexcept;

  Engine& engine_;
  Communicators& communicators_;
  Selector selector_;
  Usage usage_;
  bool checks_agreement_;
  AreaPool areas_;
  BlockCache memory_;
  TagUses tag_uses_{engine_};
  RevocationFlood revocations_{engine_, communicators_};
  GracePeriod grace_period_{engine_, communicators_};
  Acknowledgments acknowledgments_{engine_, communicators_};
  Consensus consensus_{engine_, communicators_, acknowledgments_};
};

// Adds its lifetime to the Usage.
class SetupTimer {
 public:
  explicit SetupTimer(const Call& call) : call_(call), start_(call.job().now()) {}
  SetupTimer(const SetupTimer&) = delete;
  ~SetupTimer() {
    ++call_.collectives.usage().setups;
    call_.collectives.usage().setup_time += call_.job().now() - start_;
  }

 private:
  const Call& call_;
  Instant start_;
};

}  // namespace plait::coll
