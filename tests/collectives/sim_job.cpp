#include "tests/collectives/sim_job.hpp"

#include <algorithm>
#include <cmath>

#include "collectives/construction.hpp"

namespace plait::coll {
namespace {

Task invoke_body(Call& call, const SimJob::Body* body) { return (*body)(call); }

std::deque<SimCall> start_all(SimJob& job, const SimJob::Comms& comms, const SimJob::Body& body, Form form) {
  std::deque<SimCall> calls;
  for (const CommRef& comm : comms) {
    if (comm) calls.emplace_back(job, *comm, body, form).start();
  }
  return calls;
}

}  // namespace

SimCall::SimCall(SimJob& job, Comm& comm, const SimJob::Body& body, Form form)
    : job_(job), comm_(comm), body_(body), form_(form), rank_(comm.group().job_rank(comm.rank())) {
  if (form == Form::persistent) request_ = &job.collectives(rank_).prepare(comm, invoke_body, &body);
}

SimCall::~SimCall() {
  if (request_ != nullptr) job_.simulation.engine(rank_).release(*request_);
}

void SimCall::start() {
  const sim::RunningAs running(rank_);
  Collectives& collectives = job_.collectives(rank_);
  has_ended = false;
  if (form_ == Form::blocking) {
    Run& run = blocking_.emplace(collectives, comm_).run;
    run.begin(body_);
    return run.is_over() ? resume() : run.notify(*this);
  }
  if (form_ == Form::persistent) {
    collectives.restart(*request_);
  } else {
    if (request_ != nullptr) job_.simulation.engine(rank_).release(*std::exchange(request_, nullptr));
    try {
      request_ = &collectives.start(comm_, invoke_body, &body_);
    } catch (const std::bad_alloc&) {
      collectives.decline(comm_, form_, Fault::out_of_memory());
      return end(ErrorClass::no_mem, "it could not begin");
    }
  }
  return request_->done() ? resume() : request_->notify(*this);
}

void SimCall::resume() {
  if (!blocking_) return end(request_->status.error, Collectives::failure_of(*request_));
  blocking_->run.end();
  const Fault fault = blocking_->run.call.failure;
  blocking_.reset();
  end(fault.error_class(), fault.message());
}

void SimCall::end(ErrorClass error_class, std::string_view message) {
  const sim::RunningAs test(sim::RunningAs::nobody);
  failure.reset();
  if (error_class != ErrorClass::success) failure.emplace(error_class, std::string(message));
  has_ended = true;
  end_time = job_.simulation.clock_of(rank_);
  if (on_end) on_end();
}

sim::Scenario placed(int ranks, Placement placement) {
  sim::Scenario scenario = sim::Scenario::blocked(ranks, placement == Placement::one_each ? 1 : ranks);
  for (int rank = 0, host = 0, left = 2; placement == Placement::uneven && rank < ranks; ++rank, --left) {
    if (left == 0) left = ++host * 4 % 7 + 1;
    scenario.hosts[rank] = host;
  }
  for (int rank = 0; placement == Placement::scattered && rank < ranks; ++rank)
    scenario.hosts[rank] = rank % 5 % 3;
  scenario.seed = ranks;
  scenario.shuffle = true;
  return scenario;
}

SimJob::SimJob(const sim::Scenario& scenario) : simulation(scenario) {
  for (int rank = 0; rank < size(); ++rank) ranks_.emplace_back(simulation.engine(rank));
}

SimJob::Comms SimJob::worlds() {
  Comms comms;
  for (Rank& rank : ranks_) comms.emplace_back(rank.communicators.world());
  return comms;
}

double SimJob::time(const Body& body, double limit) {
  const double start = simulation.now();
  const std::deque<SimCall> calls = start_all(*this, worlds(), body, Form::blocking);
  simulation.run_until([&] { return simulation.now() > start + limit; });
  double end = start;
  for (const SimCall& call : calls) {
    if (!call.has_ended) return INFINITY;
    if (call.failure) throw Error(*call.failure);
    end = std::max(end, call.end_time);
  }
  simulation.settle();
  return end - start;
}

SimJob::Outcomes SimJob::try_run(const Comms& comms, const Body& body, Form form) {
  const std::deque<SimCall> calls = start_all(*this, comms, body, form);
  simulation.settle();
  Outcomes outcomes(size());
  for (const SimCall& call : calls) {
    if (!call.has_ended) fail("rank {} waits for ever", call.rank());
    outcomes[call.rank()] = call.failure;
  }
  return outcomes;
}

void SimJob::run(const Comms& comms, const Body& body, Form form) {
  for (const std::optional<Error>& failure : try_run(comms, body, form)) {
    if (failure) throw Error(*failure);
  }
}

SimJob::Comms duplicate_world(SimJob& job) {
  SimJob::Comms copies(job.size());
  job.run([&](Call& call) {
    CommRef& copy = copies[call.comm.rank()] = call.collectives.communicators().make_like(call.comm);
    return duplicate(call, copy);
  });
  return copies;
}

SimJob::Comms join_sides(SimJob& job, int first_side) {
  const SimJob::Comms worlds = job.worlds();
  SimJob::Comms sides(job.size());
  SimJob::Comms joined(job.size());
  job.run([&](Call& call) {
    return split(call, call.comm.rank() < first_side ? 0 : 1, 0, &sides[call.comm.rank()]);
  });
  job.run(sides, [&](Call& call) {
    const int rank = call.job().rank();
    const int remote_leader = rank < first_side ? job.size() - 1 : first_side - 1;
    return create_intercomm(call, call.comm.size() - 1, worlds[rank].get(), remote_leader, 7, &joined[rank]);
  });
  return joined;
}

}  // namespace plait::coll
