#pragma once

#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

#include "collectives/arguments.hpp"
#include "collectives/run.hpp"
#include "collectives/team.hpp"

namespace plait::coll {

// A nonblocking or persistent collective, in its request.
class Background : public RequestExtension, Waiter {
 public:
  static Background& of(const Request& request) { return static_cast<Background&>(*request.extension); }

  // It takes the communicator's next number.
  void attach(Request& request) noexcept;
  void launch() noexcept;
  std::string_view failure() const { return run_ ? run_->call.failure.message() : ""; }

 protected:
  Background(Collectives& collectives, Comm& comm, Form form)
      : collectives_(collectives), comm_(comm), form_(form) {}

  // The run refers to the arguments, so it must go first.
  void drop_run() { run_.reset(); }

  void retain(const Buffer& buffer) {
    if (!buffer.is_dense()) retain(*buffer.layout);
  }
  void retain(const OwnBlock& block) { retain(block.value_or(Buffer{})); }
  void retain(const Blocks& blocks) {
    blocks.for_each_layout([this](const Layout& layout) { retain(layout); });
  }
  void retain(const Reduction& reduction) {
    if (reduction.layout != nullptr) retain(*reduction.layout);
  }
  void retain(const Layout& layout);
  void retain(const auto& /*plain*/) {}

 private:
  virtual Task begin(Call& call) = 0;

  bool is_ready() override { return run_->is_over(); }
  void resume() override;
  void complete(Run& run);

  Collectives& collectives_;
  Request* request_ = nullptr;
  CommRef comm_;
  Form form_;
  std::uint64_t number_ = 0;
  std::uint64_t runs_ = 0;
  LayoutPtr layout_;  // most calls have only one
  std::vector<LayoutPtr> more_layouts_;
  Turn turn_;          // of a nonblocking call
  Sequence sequence_;  // of a persistent one
  std::optional<Run> run_;
};

// It keeps a copy of the function's arguments, and their layouts.
template <class... Parameters>
class BackgroundCall final : public Background {
 public:
  using Function = Task (*)(Call&, Parameters...);

  BackgroundCall(Collectives& collectives, Comm& comm, Form form, Function function,
                 std::decay_t<Parameters>&&... arguments)
      : Background(collectives, comm, form), function_(function), arguments_(std::move(arguments)...) {
    std::apply([this](const auto&... each) { (this->retain(each), ...); }, arguments_);
  }
  ~BackgroundCall() override { drop_run(); }

 private:
  Task begin(Call& call) override {
    return std::apply([&](const auto&... each) { return function_(call, each...); }, arguments_);
  }

  Function function_;
  std::tuple<std::decay_t<Parameters>...> arguments_;
};

}  // namespace plait::coll
