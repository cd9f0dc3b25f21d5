#include "collectives/collectives.hpp"

#include <optional>

#include "collectives/shared_area.hpp"

namespace plait::coll {

// A nonblocking or persistent collective, in its request.
class Collectives::Background final : public RequestExtension, Waiter {
 public:
  Background(Collectives& collectives, Comm& comm, Form form, Kept kept)
      : collectives_(collectives), comm_(comm), form_(form), kept_(std::move(kept)) {}

  static Background& of(const Request& request) { return static_cast<Background&>(*request.extension); }

  void attach(Request& request) noexcept {
    request_ = &request;
    number_ = collectives_.count_call(*comm_, form_);
  }

  void launch() noexcept {
    Run& run = run_.emplace(collectives_, collectives_.engine_, collectives_.memory_, *comm_, form_,
                            collectives_.take_tag(*comm_, form_, number_, runs_++));
    run.call.abort_if_revoked();
    if (!run.call.is_aborted) run.begin(kept_.begin);
    if (run.is_over()) return complete(run);
    if (!run.call.needs_program_thread) run.call.engine.begin_background_work();
    run.notify(*this);
  }

  std::string_view failure() const { return run_ ? run_->call.failure.message() : ""; }

 private:
  bool is_ready() override { return run_->is_over(); }
  void resume() override {
    if (!run_->call.needs_program_thread) collectives_.engine_.end_background_work();
    complete(*run_);
  }

  // This object goes with its request, if that was released.
  void complete(Run& run) {
    run.end();
    request_->status = {.error = run.call.failure.error_class()};
    collectives_.engine_.complete(*request_);
  }

  Collectives& collectives_;
  Request* request_ = nullptr;
  CommRef comm_;
  Form form_;
  std::uint64_t number_ = 0;
  std::uint64_t runs_ = 0;
  Kept kept_;
  std::optional<Run> run_;
};

Collectives::Collectives(Engine& engine, Communicators& communicators)
    : engine_(engine),
      communicators_(communicators),
      selector_(engine.job().settings()),
      checks_agreement_(engine.job().settings().check),
      regions_(std::make_shared<RegionBudget>()) {
  communicators_.on_retirement = [this](Context first, Context last) {
    engine_.retire_contexts(first, last);
    tag_uses_.forget(first, last);
  };
}

Collectives::~Collectives() {
  communicators_.on_retirement = nullptr;
  for (std::uint32_t id = 0; id < engine_.requests().size(); ++id) {
    auto& extension = engine_.requests().find(id)->extension;
    if (dynamic_cast<Background*>(extension.get()) != nullptr) extension.reset();
  }
}

Request& Collectives::open(Comm& comm, Form form, Kept kept) {
  auto background = std::make_unique<Background>(*this, comm, form, std::move(kept));
  Request& request = engine_.open_request();
  background->attach(request);
  request.extension = std::move(background);
  return request;
}

// The check numbers nonblocking calls along with blocking ones, so that it catches a mix of the two.
std::uint64_t Collectives::count_call(Comm& comm, Form form) noexcept {
  if (form == Form::persistent) return comm.collectives_made.persistent++;
  if (form == Form::blocking || checks_agreement_) return count_blocking_call(comm);
  return comm.collectives_made.nonblocking++;
}

int Collectives::take_tag(const Comm& comm, Form form, std::uint64_t number, std::uint64_t run) noexcept {
  const Context context = comm.context(Traffic::collective);
  if (form == Form::persistent) return take_persistent_tag(engine_, context, number, run);
  return (form == Form::blocking || checks_agreement_ ? blocking_tags : nonblocking_tags)
      .take(engine_, context, number);
}

void Collectives::decline(Comm& comm, Form form, const Fault& cause) noexcept {
  const std::uint64_t number = count_call(comm, form);
  const int first_tag = take_tag(comm, form, number, 0);
  const int last_kind = form == Form::blocking && !checks_agreement_ ? static_cast<int>(construction) : 0;
  for (int kind = 0; kind <= last_kind; ++kind) {
    Run run(*this, engine_, memory_, comm, form, first_tag + kind);
    run.call.number = static_cast<std::uint32_t>(number);
    run.call.abort(cause);
    run.end();
  }
}

void Collectives::launch(Request& request) noexcept { Background::of(request).launch(); }

void Collectives::restart(Request& request) noexcept {
  engine_.reopen(request);
  launch(request);
}

std::string_view Collectives::failure_of(const Request& request) { return Background::of(request).failure(); }

void Collectives::Kept::retain(const Buffer& buffer) {
  if (!buffer.is_dense()) layouts.push_back(plait::retain(*buffer.layout));
}

void Collectives::Kept::retain(const Reduction& reduction) {
  if (reduction.layout != nullptr) layouts.push_back(plait::retain(*reduction.layout));
}

void Blocks::retain_layouts(std::vector<LayoutPtr>& retained) const {
  if (layout_ != nullptr) retained.push_back(retain(*layout_));
  for (const Buffer& block : listed_) {
    if (block.is_dense() || (!retained.empty() && retained.back().get() == block.layout)) continue;
    retained.push_back(retain(*block.layout));
  }
}

}  // namespace plait::coll
