#include <gmock/gmock.h>
#include <linux/magic.h>

#include "tests/io_model/file_program.hpp"
#include "tests/io_model/sim_file.hpp"
#include "tests/rma/random_job.hpp"

namespace plait::io {
namespace {

using rma::SimJob, rma::SimProcess;
using testing::Each, testing::HasSubstr, testing::Not;

TEST(FilePrograms, AgreeWithTheModelWhileRailsFailAndTransfersComeUpShort) {
  const char* asked = std::getenv("RANDOM_PROGRAMS");
  const std::uint64_t programs = asked != nullptr ? std::stoul(asked) : test::is_sanitized ? 60 : 300;
  for (std::uint64_t seed = 1; seed <= programs; ++seed) {
    std::mt19937_64 random(seed);
    const int ranks = seed % 30 == 0 ? 12 : int(1 + random() % 5);
    const sim::Scenario scenario = rma::random_job(ranks, seed, random);
    FileProgram program(ranks, 5, seed % 30 == 1 ? 100 : 1, random);
    SimDisk disk(seed);
    if (seed % 3 == 0) disk.type = NFS_SUPER_MAGIC;
    SimJob job(scenario);
    rma::add_cuts(job.simulation, scenario, random);
    ASSERT_EQ(job.run([&](SimProcess& process) { program.run(process, disk); }), "") << "seed " << seed;
    for (const auto& report : program.reports) ASSERT_FALSE(report.has_any_error) << "seed " << seed;
    ASSERT_EQ(disk.open_descriptors, 0);
  }
}

void expect_loss_told_to_all(const FileProgram& program, const SimJob& job, ErrorClass expected) {
  const auto has_lost = [](const auto& report) { return !report.write_errors.empty(); };
  const ErrorClass at_close = program.reports.front().close_error;
  EXPECT_TRUE(at_close == expected || std::ranges::none_of(program.reports, has_lost));
  for (const auto& report : program.reports) {
    EXPECT_THAT(report.write_errors, Each(expected));
    EXPECT_EQ(report.close_error, at_close);
  }
  const auto names_loss = [](const std::string& line) {
    return line.find("was lost") != line.npos && line.find("'results'") != line.npos;
  };
  EXPECT_EQ(std::ranges::count_if(job.simulation.warnings(), names_loss), at_close == expected ? 1 : 0);
}

TEST(FilePrograms, TellOfEachSystemCallThatFails) {
  constexpr std::array<std::pair<int, ErrorClass>, 3> faults{
      {{ENOSPC, ErrorClass::no_space}, {EDQUOT, ErrorClass::quota}, {EIO, ErrorClass::io}}};
  for (const std::uint64_t seed : {3, 4}) {
    for (long call = 0;; call += call < 40 ? 1 : test::is_sanitized ? 41 : 7) {
      SCOPED_TRACE(fmt::format("seed {}, call {}", seed, call));
      const auto [error, expected] = faults[call % 3];
      std::mt19937_64 random(seed);
      FileProgram program(3, 3, 1, random);
      SimDisk disk(seed);
      disk.failing_call = call;
      disk.failure = error;
      SimJob job(sim::Scenario::blocked(3, 2));
      const std::string troubles = job.run([&](SimProcess& process) { program.run(process, disk); });
      if (disk.calls <= call) break;
      ASSERT_EQ(disk.open_descriptors, 0);
      if (troubles.empty()) {
        // The byte that prepares a mapping is written again if that fails.
        EXPECT_TRUE(std::ranges::any_of(program.reports, &FileProgram::Report::has_any_error) ||
                    disk.bytes_of_failed_write == 1);
        expect_loss_told_to_all(program, job, expected);
        continue;
      }
      for (const SimProcess& process : job.processes) {
        ASSERT_TRUE(process.failure && process.failure->error_class() == expected) << troubles;
        ASSERT_THAT(process.failure->what(), HasSubstr("cannot open 'results' on "));
      }
    }
  }
}

TEST(Files, CloseOnEveryRankWhicheverAllocationFails) {
  bool has_struck = true;
  for (long successes = 0; has_struck; ++successes) {
    SimDisk disk(1);
    SimJob job(sim::Scenario::blocked(3, 2));
    const std::string troubles = job.run([&](SimProcess& process) {
      SimFile file(process, disk);
      std::optional<sim::AllocationFault> fault;
      if (process.rank == 0) fault.emplace(0, successes);
      try {
        file.run(close);
      } catch (const Error& error) {
        EXPECT_THAT(error.what(), HasSubstr("memory"));
      }
      if (fault) has_struck = fault->has_struck();
    });
    ASSERT_EQ(troubles, "") << "allocation " << successes;
  }
}

// A rank that gets an error from a barrier stops, so the others may wait for it.
TEST(FilePrograms, GiveAnErrorOrTheRightResultWhenAnAllocationFails) {
  const long stride = test::is_sanitized ? 13 : 5;
  for (const int rank : {0, 1}) {
    bool has_struck = true;
    for (long successes = rank; has_struck; successes += stride) {
      std::mt19937_64 random(7);
      FileProgram program(3, 3, 1, random);
      SimDisk disk(1);
      SimJob job(sim::Scenario::blocked(3, 2));
      const sim::AllocationFault fault(rank, successes);
      const std::string troubles = job.run([&](SimProcess& process) { program.run(process, disk); });
      has_struck = fault.has_struck();
      ASSERT_THAT(troubles, Not(HasSubstr("wrong data"))) << "allocation " << successes;
      ASSERT_TRUE(troubles.empty() || troubles.find("failed") != troubles.npos)
          << successes << ": " << troubles;
    }
  }
}

}  // namespace
}  // namespace plait::io
