// Sweeps that kill ranks of the simulator at every step.
#pragma once

#include <gmock/gmock.h>

#include <cstdlib>

#include "tests/sim/simulation.hpp"

namespace plait::test {

struct Killing {
  int rank;
  long steps;
};
using Killings = std::vector<Killing>;

inline sim::Scenario tolerant(std::vector<int> hosts, std::uint64_t seed = 1) {
  sim::Scenario scenario;
  scenario.hosts = std::move(hosts);
  scenario.seed = seed;
  scenario.shuffle = true;
  scenario.survives_deaths = true;
  scenario.checks_each_step = false;  // which would double the time
  return scenario;
}

// With EVERY_DEATH=1, each sweep of two deaths tries every pair of steps, and no sweep skips any.
inline bool tries_every_death() { return std::getenv("EVERY_DEATH") != nullptr; }

// `play` runs a job with these killings, and gives how many of them have come about.
using Play = std::function<int(const Killings&)>;

inline int play_traced(const Play& play, const Killings& killings) {
  std::string text;
  for (const auto [rank, steps] : killings) text += fmt::format("rank {} dies after {} steps; ", rank, steps);
  SCOPED_TRACE(text);
  return play(killings);
}

inline long stride_of(long usual) {
#ifdef __SANITIZE_ADDRESS__
  usual = 5 * usual + 2;
#endif
  return tries_every_death() ? 1 : usual;
}

// Gives the number of the victim's steps, to within the stride.
inline long kill_at_each_step(int victim, const Play& play, long usual_stride = 1) {
  const long stride = stride_of(usual_stride);
  long steps = victim % stride;
  while (!testing::Test::HasFailure() && play_traced(play, {{victim, steps}}) != 0) steps += stride;
  return steps;
}

// The second victim's steps include those that the first death causes.
inline void kill_two_at_each_step(int first, int second, const Play& play, long usual_stride = 1) {
  const long stride = stride_of(usual_stride);
  for (long steps = first % stride, deaths = 2; deaths != 0 && !testing::Test::HasFailure();
       steps += stride) {
    long more = steps / stride % stride;
    while (!testing::Test::HasFailure() && play_traced(play, {{first, steps}, {second, more}}) == 2)
      more += stride;
    deaths = play_traced(play, {{first, steps}});
  }
}

inline void arrange(sim::Simulation& simulation, const Killings& killings) {
  for (const auto [rank, steps] : killings) simulation.kill(rank, steps);
}

// Nobody dies from now on. Gives how many have.
inline int spare_the_rest(sim::Simulation& simulation, const Killings& killings) {
  int deaths = 0;
  for (const auto [rank, steps] : killings)
    simulation.is_dead(rank) ? void(++deaths) : simulation.kill(rank, -1);
  return deaths;
}

inline std::vector<int> survivors_in(const sim::Simulation& simulation) {
  std::vector<int> ranks;
  for (int rank = 0; rank < simulation.size(); ++rank) {
    if (!simulation.is_dead(rank)) ranks.push_back(rank);
  }
  return ranks;
}

}  // namespace plait::test
