#include "tests/rma/sim_program.hpp"

#include <algorithm>

#include "collectives/operations.hpp"

namespace plait::rma {
namespace {

// Unwinds a program whose wait never ends.
struct Abandoned {};

}  // namespace

void Turn::acquire() {
  std::unique_lock held(mutex_);
  changed_.wait(held, [this] { return std::exchange(is_given_, false); });
}

void Turn::release() {
  const std::lock_guard held(mutex_);
  is_given_ = true;
  changed_.notify_one();
}

SimProcess::SimProcess(sim::Simulation& simulation, int own_rank)
    : rank(own_rank),
      engine(simulation.engine(rank)),
      simulation_(simulation),
      communicators_(simulation.engine(rank).peers()),
      collectives_(engine, communicators_),
      protocol_(engine, collectives_) {}

Window& SimProcess::make_window(const WindowArguments& arguments) {
  windows_.reserve(windows_.size() + 1);
  windows_.push_back(
      create_window(protocol_, *this, communicators_.world(), coll::OnFailure::carry_on, arguments));
  windows_.back()->on_failure = coll::OnFailure::carry_on;
  return *windows_.back();
}

void SimProcess::free(Window& window) {
  window.close(*this);
  std::erase_if(windows_, [&](const auto& each) { return each.get() == &window; });
}

void SimProcess::barrier() { collectives_on(communicators_.world()).run(coll::barrier); }

void SimProcess::compute(double seconds) {
  const sim::RunningAs simulator(sim::RunningAs::nobody);
  simulation_.at(now() + seconds, [this] { take_turn(); });
  give_turn_back();
}

void SimProcess::wait_for(Request& request) {
  wait_until([&] { return request.done(); }, [] { return WaitCause{}; });
  const Fault fault = request.status.error != ErrorClass::success ? request.fault : Fault();
  engine.release(request);
  if (fault) throw Error(fault.error_class(), std::string(fault.message()));
}

std::string SimProcess::awaited() const {
  if (cause_ == nullptr) return "nothing";
  const WaitCause cause = (*cause_)();
  return cause.awaited.empty() ? "a collective or a request" : cause.awaited.front().words;
}

void SimProcess::wait_until(FunctionRef<bool> done, FunctionRef<WaitCause> cause) {
  engine.flush();
  if (done()) return;
  done_ = &done;
  cause_ = &cause;
  engine.watch(*this);
  give_turn_back();
  cause_ = nullptr;
}

void SimProcess::resume() {
  const sim::RunningAs simulator(sim::RunningAs::nobody);
  simulation_.at(now(), [this] { take_turn(); });
}

void SimProcess::start(const Program& program) {
  thread_ = std::thread([this, &program] {
    own_turn_.acquire();
    try {
      const sim::RunningAs running(rank);
      if (!is_abandoned_) program(*this);
    } catch (const Abandoned&) {
      stop_waiting();
    } catch (const Error& error) {
      failure = error;
    } catch (const std::bad_alloc&) {
      failure.emplace(ErrorClass::no_mem, "out of memory");
    }
    has_ended = true;
    simulators_turn_.release();
  });
  simulation_.at(0, [this] { take_turn(); });
}

void SimProcess::take_turn() {
  if (simulation_.is_dead(rank) && !is_abandoned_) return;
  own_turn_.release();
  simulators_turn_.acquire();
  simulation_.wake(rank);
}

void SimProcess::give_turn_back() {
  if (is_abandoned_) throw Abandoned{};
  const sim::RunningAs simulator(sim::RunningAs::nobody);
  simulators_turn_.release();
  own_turn_.acquire();
  if (is_abandoned_) throw Abandoned{};
}

SimJob::SimJob(const sim::Scenario& scenario) : simulation(scenario) {
  for (int rank = 0; rank < simulation.size(); ++rank) processes.emplace_back(simulation, rank);
}

SimJob::~SimJob() {
  for (SimProcess& process : processes) {
    process.is_abandoned_ = true;
    if (!process.has_ended) process.take_turn();
    process.thread_.join();
  }
}

std::string SimJob::run(SimProcess::Program program) {
  program_ = std::move(program);
  for (SimProcess& process : processes) process.start(program_);
  const auto is_over = [this](const SimProcess& process) {
    return process.has_ended || simulation.is_dead(process.rank);
  };
  simulation.run_until([&] { return std::ranges::all_of(processes, is_over); });
  std::string troubles;
  for (const SimProcess& process : processes) {
    if (simulation.is_dead(process.rank)) continue;
    if (process.failure)
      troubles += fmt::format("rank {} failed: {}\n", process.rank, process.failure->what());
    if (!process.has_ended)
      troubles += fmt::format("rank {} waits for {}\n", process.rank, process.awaited());
  }
  return troubles;
}

}  // namespace plait::rma
