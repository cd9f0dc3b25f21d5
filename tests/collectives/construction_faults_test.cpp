// Making a communicator fails cleanly at any step.

#include <gtest/gtest.h>

#include "collectives/construction.hpp"
#include "tests/collectives/sweep.hpp"

namespace plait::coll {
namespace {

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

}  // namespace
}  // namespace plait::coll
