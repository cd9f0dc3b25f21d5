// Whoever dies in a collective, at whatever step, the survivors return and then agree on who is left.
#include "collectives/construction.hpp"
#include "collectives/operations.hpp"
#include "tests/collectives/trial.hpp"
#include "tests/deaths/deaths.hpp"

namespace plait::test {
namespace {

using coll::Algorithm, coll::Collective, coll::Form, coll::SimJob, coll::Trial;

// What a rank does at its first error. In the end it shrinks the communicator.
enum class Reaction : std::uint8_t { goes_on, revokes, leaves };

struct Plan {
  sim::Scenario scenario;
  std::function<std::unique_ptr<coll::Part>(const Comm&)> make_part;
  Form form = Form::blocking;
  Reaction reaction = Reaction::goes_on;
  std::function<SimJob::Comms(SimJob&)> make_comms = &SimJob::worlds;
};

// One rank's program: two calls, each begun the moment that the last has ended, and then a shrink.
class Survivor {
 public:
  Survivor(SimJob& job, Comm& comm, const Plan& plan)
      : job_(job),
        comm_(comm),
        plan_(plan),
        parts_{plan.make_part(comm), plan.make_part(comm)},
        call_(job, comm, body_, plan.form) {
    call_.on_end = [this] { go_on(); };
  }

  void start() { call_.start(); }

  void check() const {
    ASSERT_TRUE(shrinking && shrinking->is_decided()) << "rank " << call_.rank() << " waits for ever";
    for (std::size_t turn = 0; turn < calls_; ++turn)
      EXPECT_NO_THROW(parts_[turn]->verify()) << "a late write";
    job_.simulation.engine(call_.rank()).for_each_open_request([this](Request&) {
      ADD_FAILURE() << "rank " << call_.rank() << " left a transfer";
    });
  }

  std::shared_ptr<const coll::Agreement> shrinking;

 private:
  void go_on() {
    if (job_.simulation.is_dead(call_.rank())) return;
    coll::Part& part = *parts_[calls_++];
    if (call_.failure) {
      const ErrorClass cause = call_.failure->error_class();
      EXPECT_TRUE(cause == ErrorClass::process_failed ||
                  (plan_.reaction == Reaction::revokes && cause == ErrorClass::revoked))
          << "on rank " << call_.rank() << ": " << call_.failure->what();
    } else {
      EXPECT_NO_THROW(part.verify()) << "a wrong result on rank " << call_.rank();
    }
    part.take_back();
    coll::Collectives& collectives = job_.collectives(call_.rank());
    const bool gives_up = call_.failure && plan_.reaction != Reaction::goes_on;
    if (gives_up && plan_.reaction == Reaction::revokes) collectives.revocations().revoke(comm_);
    if (!gives_up && calls_ < parts_.size()) return call_.start();
    shrinking = collectives.consensus().begin(comm_, ~0, true);
  }

  SimJob& job_;
  Comm& comm_;
  const Plan& plan_;
  std::array<std::unique_ptr<coll::Part>, 2> parts_;
  std::size_t calls_ = 0;
  SimJob::Body body_ = [this](coll::Call& call) { return parts_[calls_]->begin(call); };
  coll::SimCall call_;
};

int play_collectives(const Plan& plan, const Killings& killings) {
  SimJob job(plan.scenario);
  const SimJob::Comms comms = plan.make_comms(job);
  std::deque<Survivor> ranks;
  for (const CommRef& comm : comms) ranks.emplace_back(job, *comm, plan);
  arrange(job.simulation, killings);
  for (int rank = 0; rank < job.size(); ++rank) {
    if (!job.simulation.is_dead(rank)) ranks[rank].start();
  }
  job.simulation.settle();
  const int deaths = spare_the_rest(job.simulation, killings);

  std::set<std::pair<Context, std::set<int>>> outcomes;
  for (const int rank : survivors_in(job.simulation)) {
    ranks[rank].check();
    if (testing::Test::HasFatalFailure()) return 0;
    const CommRef shrunk = ranks[rank].shrinking->shrink(*comms[rank], job.collectives(rank).communicators());
    if (!shrunk) continue;
    const std::vector<int> members = shrunk->group().united_with(shrunk->peers()).job_ranks();
    EXPECT_THAT(members, testing::IsSupersetOf(survivors_in(job.simulation)));
    outcomes.insert({shrunk->context(), {members.begin(), members.end()}});
  }
  EXPECT_LE(outcomes.size(), 1) << "the survivors disagree";
  EXPECT_THAT(job.simulation.warnings(), testing::IsEmpty());
  return deaths;
}

Play play_of(const Plan& plan) {
  return [&plan](const Killings& killings) { return play_collectives(plan, killings); };
}

auto parts_in(const Trial& trial) {
  return [trial](const Comm& comm) { return part_in(trial, comm); };
}

class DeathsIn : public testing::TestWithParam<Collective> {};

TEST_P(DeathsIn, EachAlgorithm) {
  int variant = static_cast<int>(GetParam());
  for (const Algorithm algorithm : algorithms_of(GetParam())) {
    SCOPED_TRACE(name_of(algorithm));
    ++variant;
    Plan plan{
        tolerant(is_shared(algorithm) ? std::vector{0, 0, 0, 0} : std::vector{0, 0, 1, 0, 1}, variant),
        parts_in(
            {.collective = GetParam(), .root = 1, .in_place = variant % 4 == 0, .uneven = variant % 2 == 1}),
        algorithm == Algorithm::hierarchical ? Form::blocking : Form(variant % 3), Reaction(variant / 2 % 3)};
    plan.scenario.settings.algorithms = {fmt::format("{}={}", name_of(GetParam()), name_of(algorithm))};
    EXPECT_GT(kill_at_each_step(variant % 4, play_of(plan), 2), 0);
    kill_two_at_each_step((variant + 1) % 4, (variant + 2) % 4, play_of(plan), 17);
  }
}

// Enough for a rendezvous, a direct copy, and several segments and slots.
TEST_P(DeathsIn, LargeData) {
  const int kind = static_cast<int>(GetParam());
  const bool is_vector = GetParam() == Collective::bcast ||
                         (GetParam() >= Collective::reduce && GetParam() != Collective::reduce_scatter);
  for (const std::vector<int>& hosts : {std::vector{0, 0, 1}, {0, 0, 0}}) {
    Plan plan{tolerant(hosts),
              parts_in({.collective = GetParam(), .count = is_vector ? 17'000 : 2'000, .root = 1}),
              Form::blocking, Reaction(kind / 2 % 3)};
    plan.scenario.memory.max_frame = plan.scenario.network[0].max_frame = 6'000;
    plan.scenario.direct_copy = kind % 4 < 2;
    EXPECT_GT(kill_at_each_step(kind % 3, play_of(plan), 11), 0);
  }
}

std::vector<Collective> collectives_without_topology() {
  std::vector<Collective> kinds = coll::all_collectives();
  std::erase(kinds, Collective::neighbor);
  return kinds;
}

INSTANTIATE_TEST_SUITE_P(Deaths, DeathsIn, testing::ValuesIn(collectives_without_topology()),
                         [](const auto& named) { return std::string(name_of(named.param)); });

TEST(Deaths, OnAnIntercommunicator) {
  for (const Collective kind : {Collective::barrier, Collective::bcast, Collective::allreduce}) {
    Plan plan{tolerant({0, 0, 0, 1, 1}), parts_in({.collective = kind, .root = 1})};
    plan.make_comms = [](SimJob& job) { return join_sides(job, 2); };
    EXPECT_GT(kill_at_each_step((static_cast<int>(kind) + 1) % 5, play_of(plan), 2), 0);
  }
}

// The calls that no Trial describes, and that leave nothing to verify.
class PlainPart final : public coll::Part {
 public:
  using Begin = std::function<coll::Task(coll::Call&, PlainPart&)>;
  explicit PlainPart(Begin begin) : begin_(std::move(begin)) {}
  coll::Task begin(coll::Call& call) override { return begin_(call, *this); }
  void verify() const override {}

  CommRef made;
  std::array<int, 3> numbers{};
  LayoutPtr integer = Layout::of(Element::int32);
  Buffer own = integer->buffer(&numbers[2], 1);
  coll::Blocks neighbors{numbers.data(), 1, *integer};

 private:
  Begin begin_;
};

TEST(Deaths, WhileCommunicatorsAreMade) {
  const Group all = Group::consecutive(0, 5);
  const PlainPart::Begin constructors[] = {
      [](coll::Call& call, PlainPart& part) { return split(call, call.comm.rank() % 2, 0, &part.made); },
      [&](coll::Call& call, PlainPart& part) { return create(call, all, &part.made); },
      [&](coll::Call& call, PlainPart& part) { return create_group(call, all, 7, &part.made); }};
  for (int victim = 0; const PlainPart::Begin& begin : constructors) {
    Plan plan{tolerant({0, 0, 1, 0, 1}), [&](const Comm&) { return std::make_unique<PlainPart>(begin); }};
    plan.reaction = Reaction(2 - victim);
    EXPECT_GT(kill_at_each_step(victim++, play_of(plan)), 0);
  }
}

TEST(Deaths, AmongNeighbors) {
  const auto exchange = [](coll::Call& call, PlainPart& part) {
    return neighbor_allgather(call, part.own, part.neighbors);
  };
  Plan plan{tolerant({0, 0, 1, 0, 1}), [&](const Comm&) { return std::make_unique<PlainPart>(exchange); }};
  plan.make_comms = [ring = Topology(Cartesian({{5, true}}))](SimJob& job) {
    SimJob::Comms comms(job.size());
    job.run([&](coll::Call& call) { return create_with_topology(call, ring, &comms[call.comm.rank()]); });
    return comms;
  };
  EXPECT_GT(kill_at_each_step(3, play_of(plan)), 0);
}

// The root never makes the call, so nobody waits for the dead.
TEST(Deaths, EndACallThatWaitsForALiveRank) {
  for (const bool is_made_later : {false, true}) {
    SimJob job(tolerant({0, 1, 2, 3}));
    job.simulation.kill(3);
    if (is_made_later) job.simulation.settle();
    Communicators& communicators = job.collectives(0).communicators();
    SimJob::Comms comms(1, communicators.make_like(communicators.world()));
    comms[0]->set_context(800);
    const int number = 0;
    const Buffer data = Buffer::dense(&number, sizeof number);
    const SimJob::Outcomes outcomes =
        job.try_run(comms, [&](coll::Call& call) { return bcast(call, data, 1); });
    EXPECT_STREQ(outcomes[0].value().what(), "rank 3 was killed");
    EXPECT_FALSE(job.simulation.engine(0).peers().links.screens_sends);
  }
}

// Past the distance at which every rank tells every other.
TEST(Deaths, InALargeJob) {
  Plan plan{tolerant(sim::Scenario::blocked(70, 7).hosts), parts_in({.collective = Collective::allreduce})};
  EXPECT_EQ(play_collectives(plan, {{14, 5}, {15, 12}}), 2);
}

}  // namespace
}  // namespace plait::test
