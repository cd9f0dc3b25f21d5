#include "tests/collectives/sweep.hpp"

#include <gtest/gtest.h>

#include "collectives/operations.hpp"

namespace plait::coll {

Rounds::Rounds(SimJob& job, const SimJob::Comms& comms, Form form, const MakePart& make_part) : job_(job) {
  for (const CommRef& comm : comms) {
    Member& member = members_.emplace_back();
    for (int turn = 0; turn < turns; ++turn) member.parts.push_back(make_part(*comm, turn));
    member.body = [&member](Call& call) { return member.parts[member.failures.size()]->begin(call); };
    member.call = std::make_unique<SimCall>(job, *comm, member.body, form);
    member.call->on_end = [this, &member] { go_on(member); };
  }
}

void Rounds::play() {
  for (Member& member : members_) member.call->start();
  job_.simulation.settle();
  fault_.reset();
  for (const Member& member : members_) check(member);
}

bool Rounds::play_with_fault(int victim, long successes, long failures) {
  victim_ = victim;
  fault_ = std::make_unique<sim::AllocationFault>(victim, successes, failures);
  play();
  return has_struck_;
}

int Rounds::failures_in(int turn) const {
  return static_cast<int>(std::ranges::count_if(members_, [turn](const Member& member) {
    return std::ssize(member.failures) > turn && member.failures[turn];
  }));
}

bool has_lost_peers(SimJob& job) {
  for (int rank = 0; rank < job.size(); ++rank) {
    if (std::ranges::any_of(job.simulation.engine(rank).peers().known(), &Peer::is_lost)) return true;
  }
  return false;
}

void Rounds::go_on(Member& member) {
  if (fault_ && member.call->rank() == victim_) has_struck_ = std::exchange(fault_, nullptr)->has_struck();
  Part& part = *member.parts[member.failures.size()];
  member.failures.push_back(member.call->failure);
  if (!member.call->failure) {
    EXPECT_NO_THROW(part.verify()) << "a wrong result in call " << member.failures.size();
  }
  part.take_back();
  if (member.failures.size() < turns) member.call->start();
}

void Rounds::check(const Member& member) const {
  const int rank = member.call->rank();
  ASSERT_EQ(member.failures.size(), turns) << "rank " << rank << " waits for ever";
  for (const auto& part : member.parts) EXPECT_NO_THROW(part->verify()) << "a late write on rank " << rank;
  const Engine& engine = job_.simulation.engine(rank);
  engine.for_each_open_request([rank](Request&) { ADD_FAILURE() << "rank " << rank << " left a transfer"; });
  EXPECT_FALSE(engine.has_background_work()) << "on rank " << rank;
  if (!has_lost_peers(job_)) {
    EXPECT_EQ(engine.matcher().oldest_unexpected(), nullptr) << "on rank " << rank;
  }
}

int sweep(const Sweep& plan) {
  int failed_runs = 0;
  for (long successes = 0; !testing::Test::HasFailure(); ++successes) {
    SCOPED_TRACE(fmt::format("allocation {} of rank {}, form {}", successes, plan.victim, int(plan.form)));
    SimJob job(plan.scenario);
    if (plan.is_connected) connect_all(job);
    const SimJob::Comms comms = plan.make_comms(job);
    Rounds rounds(job, comms, plan.form, plan.make_part);
    const bool has_struck = rounds.play_with_fault(plan.victim, successes, plan.failures);
    if (!has_lost_peers(job)) {
      EXPECT_EQ(rounds.failures_in(1) + rounds.failures_in(2), 0) << "later calls must work";
    }
    if (!has_struck) {
      EXPECT_EQ(rounds.failures_in(0), 0);
      break;
    }
    failed_runs += rounds.failures_in(0) != 0 ? 1 : 0;
  }
  return failed_runs;
}

sim::Scenario on_hosts(std::vector<int> hosts) {
  sim::Scenario scenario;
  scenario.hosts = std::move(hosts);
  scenario.shuffle = true;
  scenario.checks_each_step = false;  // which would double the time
  return scenario;
}

void connect_all(SimJob& job) {
  for (int from = 0; from < job.size(); ++from) {
    for (int to = 0; to < job.size(); ++to) {
      if (from == to) continue;
      const Envelope envelope{ContextSource::world, from, 0};
      Engine& sender = job.simulation.engine(from);
      Engine& receiver = job.simulation.engine(to);
      if (Request* send = sender.send(to, envelope, {})) sender.release(*send);
      receiver.release(receiver.receive(from, envelope, {}));
    }
  }
  job.simulation.settle();
}

MakePart parts_of(const Trial& trial) {
  return [trial](const Comm& comm, int turn) {
    Trial varied = trial;
    if (turn == 1) varied.count += 1;
    if (turn == 1) varied.root = 0;
    if (turn != 0) varied.throwing_rank = no_rank;
    return part_in(varied, comm);
  };
}

Task fail_on_rank_1(Call& call) {
  if (call.comm.rank() != 1) return barrier(call);
  const sim::AllocationFault fault(1, 0);
  return barrier(call);
}

}  // namespace plait::coll
