#include "api/objects/agreement.hpp"

#include "api/objects/process.hpp"
#include "api/objects/world.hpp"

namespace plait::api {
namespace {

Outcome outcome_with(const Fault& fault) {
  if (!fault) return {};
  return {{.error = fault.error_class()}, Failure{.message = std::string(fault.message())}};
}

}  // namespace

Awaited AgreementActivity::awaited() const {
  const int peer = agreement_->awaited_peer;
  const bool is_known = peer != no_rank;
  return {.kind = Awaited::Kind::in_words,
          .peer = is_known ? peer : Awaited::any,
          .words = fmt::format("{} to agree on {}",
                               is_known ? process.engine->peers().title_of(peer) : "the others",
                               describe(*comm->core))};
}

void AgreeActivity::begin() {
  agreement_ = process.world->collectives.consensus().begin(*comm->core, flag_, false);
}

Outcome AgreeActivity::outcome() {
  flag_ = agreement_->flag();
  return outcome_with(agreement_->unacknowledged_failure(*process.engine));
}

ShrinkActivity::ShrinkActivity(Communicator& on)
    : AgreementActivity(on),
      made(make_object<Communicator>(process.world->communicators.make_like(*on.core), on.errhandler,
                                     on.session)) {}

void ShrinkActivity::begin() {
  agreement_ = process.world->collectives.consensus().begin(*comm->core, ~0, true);
}

Outcome ShrinkActivity::outcome() {
  try {
    if (is_made_) return {};
    CommRef survivors = agreement_->shrink(*comm->core, process.world->communicators);
    has_no_remote_group_ = !survivors;
    if (!survivors) fail(ErrorClass::comm, "no rank of the remote group is left; free newcomm");
    made->core = std::move(survivors);
    is_made_ = true;
    return {};
  } catch (const Error&) {
    return outcome_with(Fault::of_current_exception());
  }
}

}  // namespace plait::api
