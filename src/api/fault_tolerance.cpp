// The MPIX_ calls with which a job outlives a dead rank.
#include <climits>
#include <numeric>

#include "api/call_waiting.hpp"
#include "api/communicators.hpp"
#include "api/objects/agreement.hpp"
#include "api/objects/world.hpp"
#include "api/requests.hpp"

namespace plait::api {
namespace {

// A program may ask in a loop, until it has the news that it expects.
const Comm& with_latest_news(MPI_Comm handle) {
  const Comm& comm = *communicator_of(handle).core;
  process.engine->failures().look_for_deaths();
  process.driver->poll();
  return comm;
}

coll::Acknowledgments& acknowledgments() { return process.world->collectives.acknowledgments(); }

Outcome carry_out(const char* function, AgreementActivity& agreement) {
  agreement.begin();
  CallWaiting(function).wait_until([&] { return agreement.is_done(); },
                                   [&] { return coll::WaitCause{{agreement.awaited()}}; });
  return agreement.outcome();
}

MPI_Request start_agreement(std::unique_ptr<AgreementActivity> activity) {
  AgreementActivity& agreement = *activity;
  Request& holder = hold(std::move(activity));
  try {
    agreement.begin();
  } catch (...) {
    process.engine->release(holder);
    throw;
  }
  return request_handle(holder);
}

}  // namespace

PLAIT_API(Comm_revoke) {
  return engine_call({function, comm}, [&] {
    process.world->collectives.revocations().revoke(*communicator_of(comm).core);
    // The program may be about to end, and shared memory connects within one poll.
    process.engine->progress();
  });
}

PLAIT_API(Comm_is_revoked) {
  return engine_call({function, comm}, [&] {
    required(flag, "flag") = process.engine->closure_of(with_latest_news(comm).context()) != nullptr;
  });
}

PLAIT_API(Comm_get_failed) {
  return engine_call({function, comm}, [&] {
    required(failedgrp, "failedgrp") =
        hand_out_group(acknowledgments().failed_in(with_latest_news(comm)), communicator_of(comm).session);
  });
}

PLAIT_API(Comm_ack_failed) {
  return engine_call({function, comm}, [&] {
    int& count = required(num_acked, "num_acked");
    count =
        acknowledgments().acknowledge(with_latest_news(comm), int(non_negative(num_to_ack, "num_to_ack")));
  });
}

PLAIT_API(Comm_failure_ack) {
  return engine_call({function, comm},
                     [&] { acknowledgments().acknowledge(with_latest_news(comm), INT_MAX); });
}

PLAIT_API(Comm_failure_get_acked) {
  return engine_call({function, comm}, [&] {
    const Comm& core = *communicator_of(comm).core;
    std::vector<int> first(acknowledgments().count_in(core));
    std::iota(first.begin(), first.end(), 0);
    required(failedgrp, "failedgrp") =
        hand_out_group(acknowledgments().failed_in(core).include(first), communicator_of(comm).session);
  });
}

PLAIT_API(Comm_agree) {
  return engine_call({function, comm}, [&] {
    AgreeActivity agreement(communicator_of(comm), required(flag, "flag"));
    report(carry_out(function, agreement), nullptr, MPI_STATUS_IGNORE);
  });
}

PLAIT_API(Comm_iagree) {
  return engine_call({function, comm}, [&] {
    MPI_Request& handle = required(request, "request");
    handle = start_agreement(std::make_unique<AgreeActivity>(communicator_of(comm), required(flag, "flag")));
  });
}

PLAIT_API(Comm_shrink) {
  return engine_call({function, comm}, [&] {
    required(newcomm, "newcomm") = MPI_COMM_NULL;
    ShrinkActivity shrinking(communicator_of(comm));
    const Outcome outcome = carry_out(function, shrinking);
    if (shrinking.has_no_remote_group()) return;  // as in MPI_Comm_split
    report(outcome, nullptr, MPI_STATUS_IGNORE);
    *newcomm = hand_out(*shrinking.made);
  });
}

PLAIT_API(Comm_ishrink) {
  return engine_call({function, comm}, [&] {
    required(newcomm, "newcomm") = MPI_COMM_NULL;
    MPI_Request& handle = required(request, "request");
    auto shrinking = std::make_unique<ShrinkActivity>(communicator_of(comm));
    Communicator& made = *shrinking->made;
    handle = start_agreement(std::move(shrinking));
    *newcomm = hand_out(made);
  });
}

}  // namespace plait::api
