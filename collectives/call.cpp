#include "collectives/call.hpp"

#include <utility>

#include "collectives/collectives.hpp"

namespace plait::coll {
namespace {

// The rank that fails first tells all. It may have lost its way to some, so each rank that hears of it tells
// those that are this near in each group.
constexpr int forwarding_distance = 32;

void revoke_in(const Call& call, const Group& group, int distance) {
  const int count = distance < group.size() / 2 ? 2 * distance + 1 : group.size();
  const int first = group.size() + call.comm.rank() - count / 2;
  for (int place = first; place < first + count; ++place) {
    const int peer = group.job_rank(place % group.size());
    call.engine.revoke(call.context, call.tag, {&peer, 1}, call.failure);
  }
}

void revoke_everywhere(const Call& call) {
  if (const auto& bridge = call.bridge)
    call.engine.revoke(bridge->context, bridge->tag, {&bridge->remote_leader, 1}, call.failure);
  if (call.engine.closure_of(call.context) != nullptr) return;  // as it will be everywhere
  if (call.subgroup != nullptr) return revoke_in(call, *call.subgroup, call.subgroup->size());
  // Many ranks meet a death at once, and more may die.
  if (call.failure.error_class() == ErrorClass::process_failed &&
      call.collectives.revocations().revoke_collective(call.comm, call.tag))
    return;
  const int distance = call.engine.is_revoked(call.context, call.tag) ? forwarding_distance : INT32_MAX;
  revoke_in(call, call.comm.group(), distance);
  if (call.comm.is_inter()) revoke_in(call, call.comm.peers(), distance);
}

bool is_open_transfer(const Call& call, const Request& request) {
  if (request.done()) return false;
  const Envelope& envelope = request.envelope();
  if (envelope.context == call.context && envelope.tag == call.tag) return true;
  return call.bridge && envelope.context == call.bridge->context && envelope.tag == call.bridge->tag;
}

// To cancel a send, its peer searches all its messages. A revocation takes it straight to the right one.
void stop_transfer(const Call& call, Request& request, bool may_revoke) {
  if (!may_revoke || request.stage != RequestStage::announced || request.peer == call.job().rank())
    return call.engine.cancel(request);
  const int peer = request.peer;
  call.engine.revoke(request.envelope().context, request.envelope().tag, {&peer, 1}, call.failure);
}

}  // namespace

bool Call::has_open_transfers() {
  while (!transfers.empty() && !is_open_transfer(*this, transfers.front().request)) transfers.pop_front();
  return !transfers.empty();
}

void Call::fail(const Fault& fault) noexcept {
  if (!failure) failure = fault;
}

void Call::fail_for_size(int job_rank, std::optional<std::size_t> given, std::size_t expected) noexcept {
  const auto describe = [&] {
    const std::string who =
        fmt::format("{}{}, on {},", engine.peers().title_of(job_rank),
                    comm.domain().is_joined() ? "" : " of the job", engine.peers().host_name(job_rank));
    if (!given) return who + " had no data to give: the collective failed there, or its count is 0";
    return fmt::format("{} gave {} bytes where this rank expects {}: the counts or datatypes do not agree{}",
                       who, *given, expected,
                       job().settings().check ? "" : " (PLAIT_CHECK=1 names the ranks that differ)");
  };
  if (!given) return fail({ErrorClass::other, describe});
  fail({*given > expected ? ErrorClass::truncate : ErrorClass::count, describe});
}

void Call::abort(const Fault& fault) noexcept {
  fail(fault);
  if (std::exchange(is_aborted, true)) return;
  // Where the job is about to end, only the rank that knows the cause should speak.
  const bool may_revoke = on_failure == OnFailure::carry_on && tag != any_tag;
  if (may_revoke) revoke_everywhere(*this);
  for (const RequestEntry& entry : transfers) {
    if (is_open_transfer(*this, entry.request)) stop_transfer(*this, entry.request, may_revoke);
  }
  if (observer != nullptr) engine.watch(*observer);
}

void Call::abort_if_revoked() noexcept {
  if (const Fault* revocation = engine.revocation_of(context, tag)) abort(*revocation);
}

bool Call::abort_if_closed() noexcept {
  collectives.grace_period().note_use(comm);
  const Fault* closure = engine.closure_of(context);
  if (closure != nullptr) abort(*closure);
  return closure != nullptr;
}

}  // namespace plait::coll
