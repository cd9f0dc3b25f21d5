#include "collectives/collectives.hpp"

#include "collectives/shared_area.hpp"
#include "collectives/team.hpp"

namespace plait::coll {

// A nonblocking or persistent collective, in its request.
class Collectives::Background final : public RequestExtension, Waiter {
 public:
  Background(Request& request, Call call, Kept kept)
      : request_(request), comm_(call.comm), call_(std::move(call)), kept_(std::move(kept)) {}

  static Background& of(const Request& request) { return static_cast<Background&>(*request.extension); }

  void launch() {
    call_.failure.reset();
    try {
      task_ = kept_.begin(call_);
    } catch (...) {
      call_.fail_with_current_exception();
    }
    if (task_.done()) return complete();
    if (!call_.needs_program_thread) call_.engine.begin_background_work();
    task_.notify(*this);
  }

  std::string_view failure() const { return call_.failure ? call_.failure->what() : ""; }

 private:
  void resume() override {
    if (!call_.needs_program_thread) call_.engine.end_background_work();
    complete();
  }

  // This object goes with its request, if that was released.
  void complete() {
    task_ = {};
    request_.status = {.error = call_.failure ? call_.failure->error_class() : ErrorClass::success};
    call_.engine.complete(request_);
  }

  Request& request_;
  CommRef comm_;
  Call call_;
  Kept kept_;
  Task task_;
};

Collectives::Collectives(Engine& engine, Communicators& communicators)
    : engine_(engine),
      communicators_(communicators),
      selector_(engine.job().settings()),
      checks_agreement_(engine.job().settings().check),
      regions_(std::make_shared<RegionBudget>()) {}

Collectives::~Collectives() {
  for (std::uint32_t id = 0; id < engine_.requests().size(); ++id) {
    auto& extension = engine_.requests().find(id)->extension;
    if (dynamic_cast<Background*>(extension.get()) != nullptr) extension.reset();
  }
}

Request& Collectives::open(Comm& comm, Form form, Kept kept) {
  Call call{*this, engine_, memory_, comm, comm.context(Traffic::collective), state_of(comm).next_tag(form),
            form};
  Request& request = engine_.open_request();
  request.extension = std::make_unique<Background>(request, std::move(call), std::move(kept));
  return request;
}

void Collectives::launch(Request& request) { Background::of(request).launch(); }

void Collectives::restart(Request& request) {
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
