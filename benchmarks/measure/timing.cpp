#include "benchmarks/measure/timing.hpp"

#include <algorithm>
#include <cmath>

#include "benchmarks/common/median.hpp"

namespace plait::bench {
namespace {

constexpr double batches_per_size = 7;

class Batches {
 public:
  Batches(const Team& team, Trial& trial, LeadIn lead_in) : team_(team), trial_(trial), lead_in_(lead_in) {
    const int is_active = trial.is_passive() ? 0 : 1;
    MPI_Allreduce(&is_active, &active_ranks_, 1, MPI_INT, MPI_SUM, team_.comm);
  }

  double seconds_for(std::uint64_t rounds) {
    trial_.prepare(++batch_);
    MPI_Barrier(team_.comm);
    const Duration own = trial_.is_passive() ? Duration{} : run(rounds);

    // Whole numbers give every rank the same sum, so all take the same next step. Checking comes after, lest
    // it take a core from a rank that is still being timed.
    const long long own_ticks = own.count();
    long long ticks = 0;
    const bool by_slowest = trial_.is_timed_by_slowest();
    MPI_Allreduce(&own_ticks, &ticks, 1, MPI_LONG_LONG, by_slowest ? MPI_MAX : MPI_SUM, team_.comm);
    trial_.verify();
    return to_seconds(Duration(ticks)) / (by_slowest ? 1 : active_ranks_);
  }

 private:
  Duration run(std::uint64_t rounds) {
    if (lead_in_ == LeadIn::one_round) trial_.round(round_++);
    if (trial_.is_timed_by_slowest()) MPI_Barrier(team_.comm);
    Duration rewriting{};
    const Instant start = Clock::now();
    for (const std::uint64_t end = round_ + rounds; round_ < end; ++round_) rewriting += trial_.round(round_);
    return Clock::now() - start - rewriting;
  }

  const Team& team_;
  Trial& trial_;
  LeadIn lead_in_;
  int active_ranks_ = 0;
  std::uint64_t batch_ = 0;
  std::uint64_t round_ = 0;
};

}  // namespace

double seconds_per_round(const Context& context, Trial& trial, LeadIn lead_in) {
  const double budget = context.options.seconds;
  const double batch_time = budget / batches_per_size;
  Batches batches(context.team, trial, lead_in);
  std::vector<double> samples;
  double rounds = 1;
  for (double spent = 0; spent < budget || samples.empty();) {
    const double seconds = batches.seconds_for(static_cast<std::uint64_t>(rounds));
    spent += seconds;
    if (seconds >= batch_time / 2) samples.push_back(seconds / rounds);
    rounds = std::ceil(rounds * std::min(batch_time / seconds, 20.0));
  }
  return median(samples);
}

}  // namespace plait::bench
