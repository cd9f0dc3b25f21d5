// MPIX_Comm_revoke.
#include "collectives/construction.hpp"
#include "collectives/operations.hpp"
#include "tests/collectives/sim_job.hpp"
#include "tests/deaths/deaths.hpp"

namespace plait::test {
namespace {

using coll::SimJob;

// Ranks 2 to 13 have freed the communicator, so only the ring leads past them. Each other one waits for a
// message.
int play_revocation(const Killings& killings) {
  constexpr int revoker = 0;
  SimJob job(
      tolerant(sim::Scenario::blocked(20, 1).hosts, killings.front().steps + killings.back().steps + 1));
  SimJob::Comms comms(job.size());
  std::vector<Request*> receives(job.size());
  for (int rank = 0; rank < job.size(); ++rank) {
    if (rank >= 2 && rank <= 13) continue;
    Communicators& communicators = job.collectives(rank).communicators();
    (comms[rank] = communicators.make_like(communicators.world()))->set_context(800);
    receives[rank] = &job.simulation.engine(rank).receive(any_source, {800, any_source, 0}, {});
  }
  arrange(job.simulation, killings);
  job.collectives(revoker).revocations().revoke(*comms[revoker]);
  job.simulation.settle();
  const int deaths = spare_the_rest(job.simulation, killings);

  std::set<ErrorClass> outcomes;
  for (const int rank : survivors_in(job.simulation)) {
    if (receives[rank] != nullptr) outcomes.insert(receives[rank]->status.error);
  }
  EXPECT_EQ(outcomes.size(), 1) << "some survivors have the news, and others not";
  EXPECT_TRUE(outcomes.contains(ErrorClass::revoked) || job.simulation.is_dead(revoker));
  return deaths;
}

TEST(Revoking, ReachesAllSurvivorsOrNone) {
  for (const int victim : {0, 1, 5, 14}) EXPECT_GT(kill_at_each_step(victim, play_revocation), 0);
  kill_two_at_each_step(0, 1, play_revocation, 3);
  kill_two_at_each_step(0, 16, play_revocation, 3);
}

class Revoked : public testing::Test {
 protected:
  static Envelope envelope_in(const Comm& comm) { return {comm.context(), 0, 0}; }
  void revoke(int rank, const SimJob::Comms& comms) {
    job.collectives(rank).revocations().revoke(*comms[rank]);
    job.simulation.settle();
  }

  SimJob job{[] {
    sim::Scenario scenario = tolerant({0, 0, 1});
    scenario.survives_deaths = false;
    scenario.checks_each_step = true;
    return scenario;
  }()};
  SimJob::Comms copies = duplicate_world(job);
  Engine& sender = job.simulation.engine(0);
};

// The receiver has the news first, and discards the message.
TEST_F(Revoked, SendsThatWaitFail) {
  std::vector<Request*> sends(job.size());
  for (int peer = 0; peer < job.size(); ++peer)
    sends[peer] = sender.send(peer, envelope_in(*copies[0]), {}, SendMode::synchronous);
  job.simulation.settle();
  revoke(1, copies);
  for (const Request* send : sends) {
    ASSERT_TRUE(send->done());
    EXPECT_EQ(send->status.error, ErrorClass::revoked);
    EXPECT_THAT(std::string(send->fault.message()), testing::HasSubstr("rank 1 on host0 has revoked"));
  }
}

TEST_F(Revoked, LaterCallsFailEvenIfTheyWouldNotWait) {
  revoke(2, copies);
  for (int peer = 0; peer < job.size(); ++peer) {
    for (int repeat = 0; repeat < 2; ++repeat) {
      EXPECT_EQ(sender.send(peer, envelope_in(*copies[0]), {})->status.error, ErrorClass::revoked);
      if (Request* other = sender.send(peer, {ContextSource::world, 0, 0}, {})) sender.release(*other);
      job.simulation.settle();
    }
    EXPECT_EQ(sender.receive(peer, {copies[0]->context(), peer, 0}, {}).status.error, ErrorClass::revoked);
  }
  const Buffer nothing;
  const SimJob::Body broadcast = [&](coll::Call& call) { return bcast(call, nothing, 0); };
  for (const coll::Form form : {coll::Form::blocking, coll::Form::nonblocking, coll::Form::persistent}) {
    for (const std::optional<Error>& outcome : job.try_run(copies, broadcast, form))
      EXPECT_EQ(outcome.value().error_class(), ErrorClass::revoked);
  }
}

TEST_F(Revoked, OtherCommunicatorsGoOn) {
  revoke(0, job.worlds());
  job.run(copies, coll::barrier);
  const Group all = Group::consecutive(0, job.size());
  SimJob::Comms made(job.size());
  const auto create_with = [&](int tag) {
    return job.try_run(job.worlds(), [&](coll::Call& call) {
      return create_group(call, all, tag, &made[call.comm.rank()]);
    });
  };
  EXPECT_EQ(create_with(7)[1].value().error_class(), ErrorClass::revoked);
  EXPECT_FALSE(create_with(-7)[1]) << "that is MPI_Comm_create_from_group";
  job.run(made, coll::barrier);
}

TEST_F(Revoked, FreeingItRestoresTheFastPath) {
  revoke(0, copies);
  ASSERT_TRUE(sender.is_screening());
  copies.clear();
  EXPECT_FALSE(sender.is_screening());
  if (Request* send = sender.send(1, {ContextSource::world, 0, 0}, {})) sender.release(*send);
  job.simulation.settle();
  EXPECT_FALSE(sender.peers().find(1)->has_queue);
}

}  // namespace
}  // namespace plait::test
