// A call that fails on one rank, at any step, ends on all and leaves nothing behind.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <climits>

#include "collectives/construction.hpp"
#include "collectives/operations.hpp"
#include "tests/collectives/trial.hpp"

namespace plait::coll {
namespace {

// The part of a rank in its `turn`th call.
using MakePart = std::function<std::unique_ptr<Part>(const Comm& comm, int turn)>;

// Each rank makes three calls, and begins each the moment that its last has ended. So some run ahead, while
// others are still in the first.
class Rounds {
 public:
  static constexpr int turns = 3;

  Rounds(SimJob& job, const SimJob::Comms& comms, Form form, const MakePart& make_part) : job_(job) {
    for (const CommRef& comm : comms) {
      Member& member = members_.emplace_back();
      for (int turn = 0; turn < turns; ++turn) member.parts.push_back(make_part(*comm, turn));
      member.body = [&member](Call& call) { return member.parts[member.failures.size()]->begin(call); };
      member.call = std::make_unique<SimCall>(job, *comm, member.body, form);
      member.call->on_end = [this, &member] { go_on(member); };
    }
  }

  // Allocations of the victim fail until its first call has ended. False if that made too few.
  bool play_with_fault(int victim, long successes, long failures) {
    victim_ = victim;
    fault_ = std::make_unique<sim::AllocationFault>(victim, successes, failures);
    play();
    return has_struck_;
  }

  void play() {
    for (Member& member : members_) member.call->start();
    job_.simulation.settle();
    fault_.reset();
    for (const Member& member : members_) check(member);
  }

  int failures_in(int turn) const {
    return static_cast<int>(std::ranges::count_if(members_, [turn](const Member& member) {
      return std::ssize(member.failures) > turn && member.failures[turn];
    }));
  }
  const std::optional<Error>& first_outcome(int rank) const { return members_[rank].failures.at(0); }

  bool has_lost_peers() const {
    for (int rank = 0; rank < job_.size(); ++rank) {
      if (std::ranges::any_of(job_.simulation.engine(rank).peers().known(), &Peer::is_lost)) return true;
    }
    return false;
  }

 private:
  struct Member {
    std::vector<std::unique_ptr<Part>> parts;
    SimJob::Body body;
    std::unique_ptr<SimCall> call;
    SimJob::Outcomes failures;
  };

  void go_on(Member& member) {
    if (fault_ && member.call->rank() == victim_) has_struck_ = std::exchange(fault_, nullptr)->has_struck();
    Part& part = *member.parts[member.failures.size()];
    member.failures.push_back(member.call->failure);
    if (!member.call->failure) {
      EXPECT_NO_THROW(part.verify()) << "a wrong result in call " << member.failures.size();
    }
    part.take_back();
    if (member.failures.size() < turns) member.call->start();
  }

  void check(const Member& member) const {
    const int rank = member.call->rank();
    ASSERT_EQ(member.failures.size(), turns) << "rank " << rank << " waits for ever";
    for (const auto& part : member.parts) EXPECT_NO_THROW(part->verify()) << "a late write on rank " << rank;
    const Engine& engine = job_.simulation.engine(rank);
    engine.for_each_open_request(
        [rank](Request&) { ADD_FAILURE() << "rank " << rank << " left a transfer"; });
    EXPECT_FALSE(engine.has_background_work()) << "on rank " << rank;
    if (!has_lost_peers()) {
      EXPECT_EQ(engine.matcher().oldest_unexpected(), nullptr) << "on rank " << rank;
    }
  }

  SimJob& job_;
  std::deque<Member> members_;
  int victim_ = no_rank;
  std::unique_ptr<sim::AllocationFault> fault_;
  bool has_struck_ = false;
};

// Without this, most allocations of a first call are the engine's, and cost a peer.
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

struct Sweep {
  sim::Scenario scenario;
  int victim = 0;
  Form form = Form::blocking;
  MakePart make_part;
  std::function<SimJob::Comms(SimJob&)> make_comms = &SimJob::worlds;
  bool is_connected = true;
  long failures = 1;  // in a row
};

// Fails the victim's k-th allocation, for every k. Gives the number of runs in which a call failed.
int sweep(const Sweep& plan) {
  int failed_runs = 0;
  for (long successes = 0; !testing::Test::HasFailure(); ++successes) {
    SCOPED_TRACE(fmt::format("allocation {} of rank {}, form {}", successes, plan.victim, int(plan.form)));
    SimJob job(plan.scenario);
    if (plan.is_connected) connect_all(job);
    const SimJob::Comms comms = plan.make_comms(job);
    Rounds rounds(job, comms, plan.form, plan.make_part);
    const bool has_struck = rounds.play_with_fault(plan.victim, successes, plan.failures);
    if (!rounds.has_lost_peers()) {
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

// The second call has another root and size, so a stray message or slot of the first would show.
MakePart parts_of(const Trial& trial) {
  return [trial](const Comm& comm, int turn) {
    Trial varied = trial;
    if (turn == 1) varied.count += 1;
    if (turn == 1) varied.root = 0;
    if (turn != 0) varied.throwing_rank = no_rank;
    return part_in(varied, comm);
  };
}

sim::Scenario on_hosts(std::vector<int> hosts) {
  sim::Scenario scenario;
  scenario.hosts = std::move(hosts);
  scenario.shuffle = true;
  scenario.checks_each_step = false;  // which would double the time
  return scenario;
}

sim::Scenario seven_on_three_hosts() { return on_hosts({0, 0, 1, 0, 1, 2, 2}); }

class EachCollective : public testing::TestWithParam<Collective> {
 protected:
  // Enough for a rendezvous, and for several segments and slots.
  static int large_count() {
    const Collective kind = GetParam();
    const bool is_vector =
        kind == Collective::bcast || (kind >= Collective::reduce && kind != Collective::reduce_scatter);
    return is_vector ? 17'000 : 2'000;
  }
};

TEST_P(EachCollective, SurvivesAnyFailedAllocationInEachAlgorithm) {
  int variant = static_cast<int>(GetParam());
  for (const Algorithm algorithm : algorithms_of(GetParam())) {
    SCOPED_TRACE(name_of(algorithm));
    const bool is_shared = algorithm == Algorithm::shared_slots || algorithm == Algorithm::shared_slices;
    Sweep plan{on_hosts(is_shared ? std::vector{0, 0, 0, 0} : std::vector{0, 0, 1, 0, 1})};
    plan.scenario.settings.algorithms = {fmt::format("{}={}", name_of(GetParam()), name_of(algorithm))};
    int failed_runs = 0;
    // A leader or the root, and one that is neither.
    for (const int victim : {variant / 2 % 2, 3}) {
      ++variant;
      plan.victim = victim;
      plan.scenario.seed = variant;
      plan.form = is_shared || algorithm == Algorithm::hierarchical ? Form::blocking : Form(variant % 3);
      plan.make_part = parts_of({.collective = GetParam(),
                                 .root = 1,
                                 .in_place = variant % 4 == 0,
                                 .gaps = variant % 2 == 0,
                                 .uneven = variant % 2 == 1});
      failed_runs += sweep(plan);
    }
    EXPECT_GT(failed_runs, 0);
  }
}

TEST_P(EachCollective, SurvivesAnyFailedAllocationWithLargeData) {
  const int kind = static_cast<int>(GetParam());
  for (const sim::Scenario& scenario : {on_hosts({0, 0, 1}), on_hosts({0, 0, 0})}) {
    Sweep plan{scenario, kind % 3};
    plan.scenario.memory.max_frame = plan.scenario.network[0].max_frame = 6'000;
    plan.scenario.direct_copy = kind % 2 == 0;
    plan.make_part = parts_of({.collective = GetParam(), .count = large_count(), .root = 1});
    EXPECT_GT(sweep(plan), 0);
  }
}

TEST_P(EachCollective, EndsEverywhereWhenTheEngineHasNoMemoryEither) {
  const int kind = static_cast<int>(GetParam());
  Sweep plan{on_hosts({0, 0, 1, 1}), kind % 4, Form(kind % 3),
             parts_of({.collective = GetParam(), .root = 1})};
  plan.scenario.checks_each_step = true;
  plan.is_connected = false;
  EXPECT_GT(sweep(plan), 0);
  plan.is_connected = true;
  plan.failures = LONG_MAX;
  EXPECT_GT(sweep(plan), 0);
}

std::vector<Collective> all_but_neighbor() {
  std::vector<Collective> kinds = all_collectives();
  std::erase(kinds, Collective::neighbor);
  return kinds;
}

INSTANTIATE_TEST_SUITE_P(Faults, EachCollective, testing::ValuesIn(all_but_neighbor()),
                         [](const auto& named) { return std::string(name_of(named.param)); });

TEST(Faults, InEachFormBetweenHostsAndUnderTheCheck) {
  for (const bool check : {false, true}) {
    for (const Form form : {Form::blocking, Form::nonblocking, Form::persistent}) {
      Sweep plan{on_hosts({0, 0, 1, 1}), 2, form};
      plan.scenario.settings.check = check;
      plan.make_part =
          parts_of({.collective = Collective::allreduce, .gaps = true, .reducer = Trial::Reducer::own_sum});
      EXPECT_GT(sweep(plan), 0);
    }
  }
}

// One failure makes a rank refuse the region, and the next aborts the call before all have heard of that.
TEST(Faults, WhileARegionIsRefused) {
  for (const int victim : {0, 2}) {
    for (const long failures : {2, 3, 5}) {
      Sweep plan{on_hosts({0, 0, 0, 1}), victim};
      plan.failures = failures;
      plan.make_part = parts_of({.collective = Collective::allreduce, .gaps = true});
      EXPECT_GT(sweep(plan), 0);
    }
  }
}

TEST(Faults, OnAnIntercommunicator) {
  for (const Collective kind :
       {Collective::barrier, Collective::bcast, Collective::allreduce, Collective::reduce_scatter}) {
    Sweep plan{on_hosts({0, 0, 0, 1, 1}), static_cast<int>(kind) % 5};
    plan.make_comms = [](SimJob& job) { return join_sides(job, 2); };
    plan.make_part = parts_of({.collective = kind, .root = 1});
    EXPECT_GT(sweep(plan), 0) << name_of(kind);
  }
}

// Each rank sends its rank both ways round a ring.
class RingExchange final : public Part {
 public:
  explicit RingExchange(const Comm& comm)
      : own_(comm.rank()), expected_{(own_ + comm.size() - 1) % comm.size(), (own_ + 1) % comm.size()} {}

  Task begin(Call& call) override { return neighbor_allgather(call, send_, receive_); }
  void verify() const override {
    if (received_ != expected_) fail("rank {} has {} and {}", own_, received_[0], received_[1]);
  }
  void take_back() override { received_ = expected_ = {-1, -1}; }

 private:
  int own_;
  std::array<int, 2> expected_;
  std::array<int, 2> received_{};
  LayoutPtr integer_ = Layout::of(Element::int32);
  Buffer send_ = integer_->buffer(&own_, 1);
  Blocks receive_{received_.data(), 1, *integer_};
};

TEST(Faults, AmongNeighbors) {
  Sweep plan{seven_on_three_hosts(), 3};
  plan.make_comms = [ring = Topology(Cartesian({{7, true}}))](SimJob& job) {
    SimJob::Comms comms(job.size());
    job.run([&](Call& call) { return create_with_topology(call, ring, &comms[call.comm.rank()]); });
    return comms;
  };
  plan.make_part = [](const Comm& comm, int /*turn*/) { return std::make_unique<RingExchange>(comm); };
  EXPECT_GT(sweep(plan), 0);
}

// The ranks that get a communicator must agree on its context.
class Construction final : public Part {
 public:
  using Make = std::function<Task(Call&, CommRef* made)>;

  Construction(Make make, int size, std::shared_ptr<Context> agreed)
      : make_(std::move(make)), size_(size), agreed_(std::move(agreed)) {}

  Task begin(Call& call) override { return make_(call, &made); }
  void verify() const override {
    if (is_taken_back_) return;
    if (!made || made->peers().size() != size_) fail("no communicator with {} peers was made", size_);
    if (*agreed_ == 0) *agreed_ = made->context();
    if (made->context() == 0 || made->context() != *agreed_) fail("the ranks differ on the context");
  }
  void take_back() override { is_taken_back_ = true; }

  CommRef made;

 private:
  Make make_;
  int size_;
  std::shared_ptr<Context> agreed_;
  bool is_taken_back_ = false;
};

class Constructors : public testing::Test {
 protected:
  void sweep_each_rank(int peers, const Construction::Make& make, bool is_duplicate = false) {
    std::array<std::shared_ptr<Context>, Rounds::turns> contexts;
    plan_.make_part = [&](const Comm& comm, int turn) {
      const int rank = comm.group().job_rank(comm.rank());
      if (rank == 0) contexts[turn] = std::make_shared<Context>();
      auto part = std::make_unique<Construction>(make, peers, contexts[turn]);
      if (is_duplicate) part->made = job_->collectives(rank).communicators().make_like(comm);
      return part;
    };
    plan_.make_comms = [this](SimJob& job) { return parents_(*(job_ = &job)); };
    for (plan_.victim = 0; plan_.victim < 2; ++plan_.victim) EXPECT_GT(sweep(plan_), 0);
  }

  Sweep plan_{on_hosts({0, 0, 1, 0, 1, 2})};
  std::function<SimJob::Comms(SimJob&)> parents_ = &SimJob::worlds;
  SimJob* job_ = nullptr;
  Group all_ = Group::consecutive(0, 6);
  std::array<Group, 2> halves_{Group::consecutive(0, 3), Group::consecutive(3, 3)};
};

TEST_F(Constructors, SurviveAnyFailedAllocationInADuplicate) {
  for (const Form form : {Form::blocking, Form::nonblocking}) {
    plan_.form = form;
    sweep_each_rank(
        6, [](Call& call, CommRef* made) { return duplicate(call, *made); }, true);
  }
}

TEST_F(Constructors, SurviveAnyFailedAllocationInASplit) {
  sweep_each_rank(3, [](Call& call, CommRef* made) {
    return split(call, call.comm.rank() % 2, -call.comm.rank(), made);
  });
}

TEST_F(Constructors, SurviveAnyFailedAllocationInACreation) {
  sweep_each_rank(6, [this](Call& call, CommRef* made) { return create(call, all_, made); });
}

TEST_F(Constructors, SurviveAnyFailedAllocationInAGraph) {
  const std::vector<Edge> edges{{0, 1, 1}, {2, 5, 1}};
  sweep_each_rank(6, [&](Call& call, CommRef* made) { return create_from_edges(call, edges, true, made); });
}

TEST_F(Constructors, SurviveAnyFailedAllocationInAMerge) {
  parents_ = [](SimJob& job) { return join_sides(job, 2); };
  sweep_each_rank(6, [](Call& call, CommRef* made) { return merge_intercomm(call, false, made); });
}

// These three take a tag from the program, and each call has the same.
TEST_F(Constructors, SurviveAnyFailedAllocationInASubgroup) {
  sweep_each_rank(6, [this](Call& call, CommRef* made) { return create_group(call, all_, 7, made); });
}

TEST_F(Constructors, SurviveAnyFailedAllocationInJoiningGroups) {
  sweep_each_rank(3, [this](Call& call, CommRef* made) {
    const int half = call.comm.rank() / 3;
    return join_groups(call, halves_[half], 1, 4 - 3 * half, 7, made);
  });
}

TEST_F(Constructors, SurviveAnyFailedAllocationInJoiningCommunicators) {
  parents_ = [](SimJob& job) {
    SimJob::Comms sides(job.size());
    job.run([&](Call& call) { return split(call, call.comm.rank() / 3, 0, &sides[call.comm.rank()]); });
    return sides;
  };
  sweep_each_rank(3, [](Call& call, CommRef* made) {
    const Comm& world = call.collectives.communicators().world();
    return create_intercomm(call, 1, &world, 4 - world.rank() / 3 * 3, 7, made);
  });
}

TEST(Faults, AnOperationThatThrowsFailsThoseWhoDependOnIt) {
  for (const Collective kind :
       {Collective::reduce, Collective::allreduce, Collective::reduce_scatter, Collective::scan}) {
    for (const Form form : {Form::blocking, Form::nonblocking, Form::persistent}) {
      SimJob job(seven_on_three_hosts());
      const Trial trial{
          .collective = kind, .root = 2, .reducer = Trial::Reducer::own_sum, .throwing_rank = 2};
      Rounds rounds(job, job.worlds(), form, parts_of(trial));
      rounds.play();
      ASSERT_TRUE(rounds.first_outcome(2)) << name_of(kind);
      EXPECT_STREQ(rounds.first_outcome(2)->what(), "the operation threw");
      EXPECT_EQ(rounds.failures_in(1) + rounds.failures_in(2), 0);
    }
  }
}

// Its first allocation fails.
Task fail_on_rank_1(Call& call) {
  if (call.comm.rank() != 1) return barrier(call);
  const sim::AllocationFault fault(1, 0);
  return barrier(call);
}

TEST(Faults, TheOthersAreToldWhereAndWhy) {
  SimJob job(seven_on_three_hosts());
  const SimJob::Outcomes outcomes = job.try_run(job.worlds(), fail_on_rank_1);
  for (int rank = 0; rank < job.size(); ++rank) {
    ASSERT_TRUE(outcomes[rank]);
    EXPECT_EQ(outcomes[rank]->error_class(), rank == 1 ? ErrorClass::no_mem : ErrorClass::other);
    if (rank == 1) continue;
    EXPECT_THAT(outcomes[rank]->what(), testing::HasSubstr("rank 1 on host0: this process is out of memory"));
  }
}

TEST(Faults, ARankThatDeclinesKeepsItsTurn) {
  SimJob job(seven_on_three_hosts());
  carry_out(job, job.worlds(), {.collective = Collective::allreduce});
  SimJob::Comms others = job.worlds();
  job.collectives(1).decline(*std::exchange(others[1], {}), Form::blocking, Fault::out_of_memory());
  const SimJob::Outcomes outcomes = job.try_run(others, barrier);
  EXPECT_EQ(std::ranges::count_if(outcomes, &std::optional<Error>::has_value), 6);
  carry_out(job, job.worlds(), {.collective = Collective::allreduce});
}

// The root's slots fill its ring, and rank 1 never reads them.
TEST(Faults, LeaveNoSlotOutstanding) {
  for (const int count : {200'000, 400'000}) {
    SimJob job(on_hosts({0, 0, 0}));
    const Trial trial{.collective = Collective::bcast, .count = count};
    job.run(barrier);
    SimJob::Comms others = job.worlds();
    const CommRef late = std::exchange(others[1], {});
    job.simulation.at(job.simulation.now() + 1, [&] {
      job.collectives(1).decline(*late, Form::blocking, Fault::out_of_memory());
      job.simulation.wake(1);
    });
    const std::array parts{part_in(trial, *others[0]), part_in(trial, *late), part_in(trial, *others[2])};
    const auto outcomes =
        job.try_run(others, [&](Call& call) { return parts[call.comm.rank()]->begin(call); });
    if (!outcomes[2]) parts[2]->verify();
    carry_out(job, job.worlds(), trial);
  }
}

void set_counts(SimJob& job, const CollectiveCounts& counts) {
  for (const CommRef& world : job.worlds()) world->collectives_made = counts;
}

TEST(Tags, ThatWereRevokedServeAgainAfterALap) {
  for (const auto& [form, lap] : {std::pair{Form::blocking, 1ULL << 25}, {Form::nonblocking, 1ULL << 30}}) {
    SimJob job(on_hosts({0, 1, 2}));
    connect_all(job);
    ASSERT_TRUE(job.try_run(job.worlds(), fail_on_rank_1, form)[0]);
    for (std::uint64_t count = lap / 4; count <= lap; count += lap / 4) {
      set_counts(job, {count, count, 0});
      job.run(barrier, form);
    }
  }
}

TEST(Tags, OfALatePersistentRequestStayRevoked) {
  SimJob job(on_hosts({0, 1, 2}));
  connect_all(job);
  set_counts(job, {.persistent = requests_with_rings});
  {
    Rounds rounds(job, job.worlds(), Form::persistent, parts_of({.collective = Collective::allreduce}));
    rounds.play_with_fault(1, 0, 1);
    EXPECT_EQ(rounds.failures_in(2), 3);
  }
  carry_out(job, job.worlds(), {.collective = Collective::allreduce, .form = Form::persistent});
}

TEST(SharedAreas, AreOpenedAnewWhenTheirStepsRunOut) {
  SimJob job(on_hosts({0, 0, 0}));
  set_counts(job, {.blocking = (1ULL << 32) - 2});
  Rounds rounds(job, job.worlds(), Form::blocking,
                parts_of({.collective = Collective::bcast, .count = 5'000}));
  rounds.play();
  EXPECT_EQ(rounds.failures_in(0) + rounds.failures_in(1) + rounds.failures_in(2), 0);
  EXPECT_EQ(job.runs(Collective::bcast, Algorithm::shared_slots), 3U);
  EXPECT_EQ(job.collectives(0).usage().setups, 3U);  // the team, and two areas
}

}  // namespace
}  // namespace plait::coll
