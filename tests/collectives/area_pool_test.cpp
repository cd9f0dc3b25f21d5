// Which communicators get shared memory, how much, and that calls stay right while it comes and goes.

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

#include "collectives/construction.hpp"
#include "collectives/operations.hpp"
#include "tests/collectives/sweep.hpp"

namespace plait::coll {
namespace {

constexpr int large = 1'100;  // words, which need a large area

// Every call that could use an area asks for one.
sim::Scenario asking_always(sim::Scenario scenario) {
  for (const Collective collective : all_collectives()) {
    if (std::ranges::any_of(algorithms_of(collective), is_shared))
      scenario.settings.algorithms.push_back(fmt::format("{}=shared_slots", name_of(collective)));
  }
  scenario.checks_each_step = false;
  return scenario;
}

// Of the ranks whose bits are set, from the highest down.
SimJob::Comms comm_of(SimJob& job, unsigned members) {
  SimJob::Comms comms(job.size());
  job.run([&](Call& call) {
    const int rank = call.comm.rank();
    return split(call, (members >> rank & 1) != 0 ? std::optional(0) : std::nullopt, -rank, &comms[rank]);
  });
  return comms;
}

// How many allreduces go by messages before one uses shared memory.
int calls_until_shared(SimJob& job, const SimJob::Comms& comms, int count, Form form = Form::blocking) {
  constexpr int never = 1'000;
  const auto shared_runs = [&job] {
    return job.runs(Collective::allreduce, Algorithm::shared_slots) +
           job.runs(Collective::allreduce, Algorithm::shared_slices);
  };
  const std::uint64_t before = shared_runs();
  for (int calls = 0; calls < never; ++calls) {
    carry_out(job, comms, {.collective = Collective::allreduce, .count = count, .form = form});
    if (shared_runs() != before) return calls;
  }
  return never;
}

TEST(SharedAreas, AreEarnedByUseAndEndWithTheirCommunicator) {
  SimJob job(on_hosts({0, 0, 0}));
  std::vector<SimJob::Comms> cold(2'000);
  for (SimJob::Comms& comms : cold) job.run(comms = duplicate_world(job), barrier);
  EXPECT_EQ(job.simulation.shared_bytes(), 0U);
  for (const Form form : {Form::blocking, Form::nonblocking}) {
    const SimJob::Comms hot = duplicate_world(job);
    EXPECT_LT(calls_until_shared(job, hot, 1, form), 128);
    EXPECT_LT(job.simulation.shared_bytes(), 200U << 10);
    EXPECT_LT(calls_until_shared(job, hot, 70'000, form), 16);
    EXPECT_EQ(calls_until_shared(job, hot, 1, form), 0);
  }
  EXPECT_EQ(job.simulation.shared_bytes(), 0U);
}

TEST(SharedAreas, AreEarnedByEachPersistentRequest) {
  SimJob job(on_hosts({0, 0, 1, 1}));
  const SimJob::Comms worlds = job.worlds();
  const SimJob::Body body = barrier;
  std::deque<SimCall> calls;
  for (const CommRef& world : worlds) calls.emplace_back(job, *world, body, Form::persistent);
  for (int run = 0; run < 128; ++run) {
    for (SimCall& call : calls) call.start();
    job.simulation.settle();
    for (const SimCall& call : calls) ASSERT_TRUE(call.has_ended && !call.failure);
  }
  EXPECT_GT(job.runs(Collective::bcast, Algorithm::shared_slots), 0U);
  calls.clear();
  EXPECT_EQ(job.simulation.shared_bytes(), 0U);
}

TEST(SharedAreas, StayBoundedAndGoFromIdleCommunicatorsToBusyOnes) {
  SimJob job(asking_always(sim::Scenario::blocked(24, 24)));
  std::vector<SimJob::Comms> idle(40);
  for (SimJob::Comms& comms : idle) comms = duplicate_world(job);
  for (const int count : {1, large}) {
    for (const SimJob::Comms& comms : idle)
      carry_out(job, comms, {.collective = Collective::bcast, .count = count});
  }
  EXPECT_LT(job.simulation.shared_bytes(), std::size_t{104} << 20);
  // The other ranks of the idle ones make no call, and still let them go.
  const SimJob::Comms busy = comm_of(job, 0xfff);
  EXPECT_EQ(calls_until_shared(job, busy, large), 2);
  for (const SimJob::Comms& comms : idle) job.run(comms, barrier);
}

TEST(SharedAreas, StayWithCommunicatorsThatTakeTurns) {
  SimJob job(asking_always(on_hosts({0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0})));
  std::vector<SimJob::Comms> all(8);
  for (SimJob::Comms& comms : all) comms = duplicate_world(job);
  for (int round = 0; round < 5; ++round) {
    for (const SimJob::Comms& comms : all)
      carry_out(job, comms, {.collective = Collective::bcast, .count = large});
  }
  EXPECT_EQ(job.runs(Collective::bcast, Algorithm::shared_slots), 5 * 6U);
}

TEST(SharedAreas, OpenForOneCallWhileAnotherOfItsKindOverlapsIt) {
  SimJob job(asking_always(on_hosts({0, 0, 0})));
  const SimJob::Comms worlds = job.worlds();
  const Trial in_line{.collective = Collective::allreduce};
  const Trial out_of_line{.collective = Collective::allreduce, .reducer = Trial::Reducer::own_sum};
  std::deque<PartCall> calls;
  const auto start = [&](int rank, const Trial& trial) {
    calls.emplace_back(job, *worlds[rank], trial, Form::nonblocking).call.start();
    job.simulation.wake(rank);
  };
  for (const int rank : {0, 1, 2}) start(rank, in_line);
  start(1, out_of_line);
  job.simulation.settle();
  for (const int rank : {0, 2}) start(rank, out_of_line);
  job.simulation.settle();
  for (const PartCall& each : calls) {
    ASSERT_TRUE(each.call.has_ended && !each.call.failure);
    each.part->verify();
  }
}

// Calls of all forms on many communicators, which each rank starts in an order and at times of its own.
class Jumble {
 public:
  Jumble(SimJob& job, std::minstd_rand& random) : job_(job), random_(random) {}

  void add(const SimJob::Comms& comms, Form form) {
    const Group& group = (*std::ranges::find_if(comms, &CommRef::get))->group();
    if (form == Form::blocking && !blocked_.insert(&comms).second) form = Form::nonblocking;
    const Trial trial{.collective = Collective(random_() % static_cast<int>(Collective::neighbor)),
                      .count = random_() % 3 == 0 ? 2 : large,
                      .root = group.job_rank(static_cast<int>(random_() % group.size())),
                      .gaps = random_() % 8 == 0,
                      .reducer = Trial::Reducer(random_() % 3)};
    for (const CommRef& comm : comms) {
      if (!comm) continue;
      PartCall& entry = entries_.emplace_back(job_, *comm, trial, form);
      double time = job_.simulation.now() + 1e-6 * static_cast<double>(1 + random_() % 200);
      if (form == Form::nonblocking) time = latest_[comm.get()] = std::max(time, latest_[comm.get()] + 1e-9);
      job_.simulation.at(time, [this, &entry] {
        entry.call.start();
        job_.simulation.wake(entry.call.rank());
      });
    }
  }

  void finish() const {
    job_.simulation.settle();
    for (const PartCall& entry : entries_) {
      ASSERT_TRUE(entry.call.has_ended) << "rank " << entry.call.rank() << " waits for ever";
      ASSERT_FALSE(entry.call.failure) << entry.call.failure->what();
      entry.part->verify();
    }
  }

 private:
  SimJob& job_;
  std::minstd_rand& random_;
  std::deque<PartCall> entries_;
  std::set<const SimJob::Comms*> blocked_;  // as by a thread of its own
  std::map<const Comm*, double> latest_;
};

TEST(SharedAreas, ServeCallsInAnyOrderWhileCommunicatorsComeAndGo) {
  constexpr int ranks = 9;
  const char* asked = std::getenv("RANDOM_PROGRAMS");
  for (int seed = 1; seed <= (asked != nullptr ? std::stoi(asked) : 2) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::minstd_rand random(seed);
    sim::Scenario scenario = asking_always(placed(ranks, Placement::one_host));
    scenario.hosts.back() = seed % 2;
    scenario.seed = seed;
    SimJob job(scenario);
    std::vector<SimJob::Comms> live(24);
    const auto make = [&] {
      const auto some = static_cast<unsigned>(random());
      return random() % 2 == 0 ? duplicate_world(job) : comm_of(job, some | some >> ranks | 1);
    };
    std::ranges::generate(live, make);
    SimJob::Comms freed;
    for (std::size_t round = 0; round < 30 && !HasFailure(); ++round) {
      Jumble jumble(job, random);
      for (int call = 0; call < 12; ++call)
        jumble.add(live[(round / 2 * 3 + random() % 4) % live.size()], Form(random() % 3));
      jumble.finish();
      if (round % 3 != 0) continue;
      // Some ranks free it now, and the others later.
      freed = std::exchange(live[random() % live.size()], make());
      for (CommRef& comm : freed) comm = random() % 2 == 0 ? comm : CommRef();
    }
  }
}

}  // namespace
}  // namespace plait::coll
