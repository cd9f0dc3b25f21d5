// Several pairs of ranks on the rails of two hosts, or of more. Times are the simulator's.
#include <gmock/gmock.h>

#include <numeric>
#include <set>

#include "tests/engine/traffic.hpp"

namespace plait::test {
namespace {

using Pairs = std::vector<std::pair<int, int>>;

sim::Scenario hosts_of(int ranks, int hosts, std::vector<sim::LinkModel> links) {
  sim::Scenario scenario = sim::Scenario::blocked(hosts * ranks, ranks);
  scenario.network = std::move(links);
  scenario.checks_each_step = false;
  return scenario;
}

// Each rank with each of another host, in the same order on all.
Pairs all_pairs(int ranks, int hosts = 2) {
  Pairs pairs;
  for (int from = 0; from < hosts * ranks; ++from) {
    for (int to = 0; to < hosts * ranks; ++to) {
      if (from / ranks != to / ranks) pairs.emplace_back(from, to);
    }
  }
  return pairs;
}

Pairs facing_pairs(int ranks) {
  Pairs pairs;
  for (int from = 0; from < 2 * ranks; ++from) pairs.emplace_back(from, (from + ranks) % (2 * ranks));
  return pairs;
}

// Seconds for rounds in which each pair sends one message.
double run_rounds(sim::Simulation& simulation, const Pairs& pairs, std::size_t size, int rounds) {
  const Bytes data(size);
  Bytes memory(size);
  const double start = simulation.now();
  for (int round = 0; round < rounds; ++round) {
    std::vector<std::pair<int, Request*>> receives;
    for (const auto& [from, to] : pairs) {
      receives.emplace_back(to, &simulation.engine(to).receive(from, {1, from, 0}, buffer_of(memory)));
      if (Request* send = simulation.engine(from).send(to, {1, from, 0}, buffer_of(data)))
        simulation.engine(from).release(*send);
    }
    std::size_t done = 0;
    EXPECT_TRUE(simulation.run_until([&] {
      while (done < receives.size() && receives[done].second->done()) ++done;
      return done == receives.size();
    }));
    for (const auto& [rank, receive] : receives) simulation.engine(rank).release(*receive);
  }
  return simulation.now() - start;
}

// That each host sends.
double gigabits_in(sim::Simulation& simulation, const Pairs& pairs, std::size_t size, int rounds,
                   int hosts = 2) {
  return double(pairs.size() * size) / hosts * rounds / run_rounds(simulation, pairs, size, rounds) / 125e6;
}

// Of what the host sends meanwhile.
double share_of_link(sim::Simulation& simulation, int host, int link, const std::function<void()>& traffic) {
  const auto sent = [&](int on) { return double(simulation.bytes_sent(host, on)); };
  const double before[] = {sent(0), sent(1)};
  traffic();
  return (sent(link) - before[link]) / (sent(0) + sent(1) - before[0] - before[1]);
}

TEST(Spreading, EqualRailsAddUpForAnAllToAllAtLittleCost) {
  constexpr std::size_t size = 24 << 10;
  const Pairs pairs = all_pairs(5);
  sim::Simulation simulation(hosts_of(5, 2, std::vector(3, link_of(0.2))));
  for (int rounds = 10; rounds <= 120; rounds += 10) {
    run_rounds(simulation, pairs, size, 10);
    const auto data = double(pairs.size() * size * rounds);
    EXPECT_LT(double(simulation.network_bytes()), 1.15 * data) << rounds;
    EXPECT_GT(data / 2 / simulation.now() / 125e6, 0.2 * 2.3) << rounds;
  }
  const std::uint64_t before = simulation.network_bytes();
  EXPECT_GT(gigabits_in(simulation, pairs, size, 30), 0.2 * 2.7);
  EXPECT_LT(double(simulation.network_bytes() - before), 1.01 * double(pairs.size() * size * 30));
}

TEST(Spreading, EqualRailsAddUpForSmallMessages) {
  sim::Simulation simulation(hosts_of(4, 2, std::vector(2, link_of(0.2))));
  run_rounds(simulation, all_pairs(4), 1000, 30);
  EXPECT_GT(gigabits_in(simulation, all_pairs(4), 1000, 10), 0.2 * 1.8);
}

TEST(Spreading, FewPairsTakeARailEach) {
  for (const int count : {2, 3, 4}) {
    sim::Simulation simulation(hosts_of(count, 2, std::vector(count, link_of(1))));
    run_rounds(simulation, facing_pairs(count), 32 << 10, 8);
    EXPECT_GT(gigabits_in(simulation, facing_pairs(count), 32 << 10, 4), 0.9 * count) << count;
  }
}

TEST(Spreading, LoneRanksOfManyHostsFillTheRailsOfSendersAndReceivers) {
  sim::Simulation simulation(hosts_of(1, 9, std::vector(2, link_of(1))));
  run_rounds(simulation, all_pairs(1, 9), 24 << 10, 12);
  for (int rank = 0; rank < 9; ++rank) {
    std::map<std::string, int> sent;
    std::map<std::string, int> received;
    for (const Peer* peer : simulation.engine(rank).peers().known()) {
      ++sent[peer->frame_rail()->rail.traits().name];
      ++received[simulation.engine(peer->id()).peers().find(rank)->frame_rail()->rail.traits().name];
    }
    EXPECT_EQ(sent["link0"], 4) << rank;
    EXPECT_NEAR(received["link0"], 4, 2) << rank;
  }
}

TEST(Spreading, FollowsRatesThatNoInterfaceReports) {
  for (const auto& [slow, fast, share] : {std::tuple{1.0, 4.0, 0.2}, {1.0, 25.0, 0.0}}) {
    sim::Simulation simulation(hosts_of(5, 2, {link_of(slow), link_of(fast)}));
    run_rounds(simulation, all_pairs(5), 24 << 10, 70);
    for (const int host : {0, 1}) {
      EXPECT_NEAR(
          share_of_link(simulation, host, 0, [&] { run_rounds(simulation, all_pairs(5), 24 << 10, 4); }),
          share, share / 4);
    }
  }
}

TEST(Spreading, LeavesOutARailThatIsFar) {
  sim::LinkModel far = link_of(25);
  far.latency = 200e-6;
  sim::Simulation simulation(hosts_of(4, 2, {far, link_of(25)}));
  run_rounds(simulation, all_pairs(4), 8, 1);
  EXPECT_EQ(share_of_link(simulation, 0, 0, [&] { run_rounds(simulation, all_pairs(4), 4000, 15); }), 0);
}

TEST(Spreading, TinyMessagesAndLonePairsReturnToTheQuickestRail) {
  sim::LinkModel farther = link_of(0.1);
  farther.latency = 30e-6;
  for (const std::size_t size : {8, 32 << 10}) {
    sim::Simulation simulation(hosts_of(2, 2, {link_of(0.1), farther}));
    run_rounds(simulation, facing_pairs(2), 32 << 10, 4);
    const auto rail_of = [&](int rank) {
      return simulation.engine(rank).peers().find(rank + 2)->frame_rail()->rail.traits().name;
    };
    ASSERT_NE(rail_of(0), rail_of(1));
    const int moved = rail_of(0) == "link1" ? 0 : 1;
    run_rounds(simulation, {{moved, moved + 2}, {moved + 2, moved}}, size, 300);
    EXPECT_EQ(rail_of(moved), "link0") << size;
  }
}

TEST(Spreading, LargeMessagesOfManyRanksFillTheRailsAndMeasureThem) {
  for (const auto& speeds : {std::vector{1.0, 1.0, 1.0}, {1.0, 4.0}}) {
    std::vector<sim::LinkModel> links;
    links.reserve(speeds.size());
    for (const double speed : speeds) links.push_back(link_of(speed));
    sim::Simulation simulation(hosts_of(4, 2, links));
    run_rounds(simulation, facing_pairs(4), 2 << 20, 4);
    EXPECT_GT(gigabits_in(simulation, facing_pairs(4), 2 << 20, 4),
              0.8 * std::reduce(speeds.begin(), speeds.end()));
    EXPECT_LT(double(simulation.network_bytes()), 1.01 * 8 * 8 * (2 << 20));
    std::size_t link = 0;
    for (const RailState& rail : simulation.engine(0).peers().find(4)->rails())
      EXPECT_NEAR(rail.path.rate.measured() / 125e6 / speeds[link++], 1, 0.25) << "not one rank's share";
  }
}

TEST(Spreading, TransfersThatAreTooShortToStripeTakeDifferentRails) {
  sim::Simulation simulation(hosts_of(4, 2, std::vector(2, link_of(25))));
  run_rounds(simulation, all_pairs(4), 80'000, 50);
  EXPECT_NEAR(share_of_link(simulation, 0, 0, [&] { run_rounds(simulation, all_pairs(4), 80'000, 4); }), 0.5,
              0.1);
}

TEST(SharedHealth, ACutIsOneFailureWithOneWarningAndOneProbe) {
  sim::Simulation simulation(hosts_of(3, 2, std::vector(2, link_of(1))));
  const auto traffic = [&] { run_rounds(simulation, all_pairs(3), 4000, 10); };
  traffic();
  simulation.cut(0, 1, 0.01);
  traffic();
  simulation.settle();
  const plait::Path& path = simulation.engine(0).peers().find(3)->rails().back().path;
  const std::uint64_t probe_bytes = path.probe_bytes;
  simulation.restore(0, 1);
  simulation.settle();
  EXPECT_EQ(path.probe_bytes - probe_bytes, 32 << 10);
  EXPECT_EQ(path.health.failures(), 1);
  EXPECT_THAT(simulation.warnings(), testing::ElementsAre(testing::HasSubstr("link1")));
  traffic();
  EXPECT_NEAR(share_of_link(simulation, 0, 1, traffic), 0.5, 0.15);
}

TEST(SharedHealth, AWrongMtuHoldsUpOnlyThePairThatMeetsItFirst) {
  sim::LinkModel nearer = link_of(10);
  nearer.latency = 1e-6;
  sim::Simulation simulation(hosts_of(3, 2, {nearer, link_of(10)}));
  const Pairs pairs = all_pairs(3);
  run_rounds(simulation, pairs, 8, 1);
  simulation.limit_packets(0, 0, 1500);
  int stalls = 0;
  for (int second = 0; second < 300; ++second) {
    bool is_due = false;
    simulation.at(second, [&] { is_due = true; });
    simulation.run_until([&] { return is_due; });
    stalls += run_rounds(simulation, {pairs[second % pairs.size()]}, 4000, 1) > 0.1;
  }
  EXPECT_EQ(stalls, 1);
  EXPECT_THAT(simulation.engine(0).peers().find(3)->rails().front().path.health.failures(),
              testing::AllOf(testing::Ge(5), testing::Le(9)));
  EXPECT_THAT(simulation.warnings(),
              testing::ElementsAre(testing::HasSubstr("lost the"), testing::HasSubstr("MTU probably")));
}

TEST(HostTable, IsSharedUntilItIsFullAndThenPrivate) {
  alignas(64) std::array<std::byte, 8 << 10> memory{};
  HostTable first(memory);
  HostTable second(memory);
  HostPaths own[2];
  std::set<const plait::Path*> paths;
  int shared = 0;
  for (int host = 0; host < 100; ++host) {
    const std::string key = std::to_string(host);
    const plait::Path* path = &first.path(key, "tcp", "eth0", own[0]);
    EXPECT_TRUE(paths.insert(path).second);
    EXPECT_EQ(path, &first.path(key, "tcp", "eth0", own[0]));
    shared += path == &second.path(key, "tcp", "eth0", own[1]);
  }
  EXPECT_GT(shared, 20);
  EXPECT_EQ(own[0].size(), 100 - shared);
}

}  // namespace
}  // namespace plait::test
