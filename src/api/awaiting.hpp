#pragma once

#include <array>
#include <span>

#include "api/handles.hpp"
#include "base/function_ref.hpp"

namespace plait {
struct Request;
namespace coll {
struct WaitCause;
}
}  // namespace plait

namespace plait::api {

struct Call;
struct Awaiting;

[[gnu::tls_model("initial-exec"),
  gnu::visibility("hidden")]] extern constinit thread_local const Awaiting* innermost_awaiting;

// Says what the calling thread waits for, should it wait. Hang reports need no setting, so this is always
// there; it costs a few stores, and a call that completes at once on a hot path makes none.
struct Awaiting {
  Awaiting(const char* function, const Call* call) : function(function), call(call) {}
  Awaiting(const char* function, std::span<const MPI_Request> handles)
      : function(function), handles(handles) {}
  Awaiting(const char* function, const Request* first, const Request* second)
      : function(function), requests{first, second} {}
  Awaiting(const char* function, const FunctionRef<coll::WaitCause>* cause)
      : function(function), cause(cause) {}
  Awaiting(const Awaiting&) = delete;
  ~Awaiting() { innermost_awaiting = outer; }

  const char* function;
  const Call* call = nullptr;
  std::span<const MPI_Request> handles;
  std::array<const Request*, 2> requests{};
  const FunctionRef<coll::WaitCause>* cause = nullptr;
  const Awaiting* outer = std::exchange(innermost_awaiting, this);
};

}  // namespace plait::api
