#pragma once

#include "api/engine_entry.hpp"
#include "collectives/waiting.hpp"

namespace plait::api {

// How a call of the program waits, and tells a hang report what for.
class CallWaiting final : public coll::Waiting {
 public:
  explicit CallWaiting(const char* function) : function_(function) {}

  void wait_until(FunctionRef<bool> done, FunctionRef<coll::WaitCause> cause) override {
    const Awaiting awaiting(function_, &cause);
    process.driver->wait_until(done);
  }
  void poll() override {
    const Awaiting awaiting(function_, nullptr, nullptr);
    process.driver->poll();
  }

 private:
  const char* function_;
};

}  // namespace plait::api
