#include "collectives/collectives.hpp"

namespace plait::coll {

Collectives::Collectives(Engine& engine, Communicators& communicators)
    : engine_(engine),
      communicators_(communicators),
      selector_(engine.job().settings()),
      checks_agreement_(engine.job().settings().check),
      areas_(engine) {
  communicators_.on_retirement = [this](Context first, Context last) {
    engine_.retire_contexts(first, last);
    tag_uses_.forget(first, last);
    revocations_.retire(first);
    grace_period_.retire(first);
    acknowledgments_.forget(first);
    consensus_.retire(first);
  };
}

Collectives::~Collectives() {
  communicators_.on_retirement = nullptr;
  for (std::uint32_t id = 0; id < engine_.requests().size(); ++id) {
    auto& extension = engine_.requests().find(id)->extension;
    if (dynamic_cast<Background*>(extension.get()) != nullptr) extension.reset();
  }
}

Request& Collectives::open(std::unique_ptr<Background> background) {
  Request& request = engine_.open_request();
  background->attach(request);
  request.extension = std::move(background);
  return request;
}

// The check numbers nonblocking calls along with blocking ones, so that it catches a mix of the two.
std::uint64_t Collectives::count_call(Comm& comm, Form form) noexcept {
  if (form == Form::persistent) return comm.collectives_made.persistent++;
  if (form == Form::blocking || checks_agreement_) return comm.collectives_made.blocking++;
  return comm.collectives_made.nonblocking++;
}

int Collectives::take_tag(const Comm& comm, Form form, std::uint64_t number, std::uint64_t run) noexcept {
  const Context context = comm.context(Traffic::collective);
  if (form == Form::persistent) return take_persistent_tag(engine_, context, number, run);
  if (form == Form::blocking || checks_agreement_) return blocking_tags.take(engine_, context, number);
  return nonblocking_tags.take(engine_, context, number);
}

void Collectives::decline(Comm& comm, Form form, const Fault& cause) noexcept {
  const std::uint64_t number = count_call(comm, form);
  const int first_tag = take_tag(comm, form, number, 0);
  const int last_kind = form == Form::blocking && !checks_agreement_ ? static_cast<int>(construction) : 0;
  for (int kind = 0; kind <= last_kind; ++kind) {
    Run run(*this, engine_, memory_, comm, form, first_tag + kind);
    run.call.number = number;
    run.call.abort(cause);
    run.end();
  }
}

void Collectives::restart(Request& request) noexcept {
  engine_.reopen(request);
  Background::of(request).launch();
}

std::string_view Collectives::failure_of(const Request& request) { return Background::of(request).failure(); }

}  // namespace plait::coll
