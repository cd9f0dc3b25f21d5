#include "launcher/daemon/stack_reader.hpp"

#include "base/code_place.hpp"

namespace plait {

void StackReader::name(int job, message::Crashed crash) {
  if (crashes_.empty()) naming_soon_ = loop_.after(std::chrono::milliseconds(20), [this] { name_crashes(); });
  crashes_.emplace_back(job, std::move(crash));
}

void StackReader::name_crashes() {
  if (crashes_.empty() || naming_.is_busy()) return;
  std::vector<Stack> places;
  places.reserve(crashes_.size());
  for (const auto& [job, crash] : crashes_) places.push_back(crash.stack);
  const auto pass_on = [this, crashes = std::exchange(crashes_, {})](const InspectionRun::Result& result) {
    const auto stacks =
        result.failure.empty() ? Decoder(result.answer).next<std::vector<Stack>>() : std::vector<Stack>();
    for (std::size_t index = 0; index < crashes.size(); ++index) {
      auto [job, crash] = crashes[index];
      if (index < stacks.size()) {
        crash.stack = stacks[index];
      } else {
        for (std::string& place : crash.stack) place.resize(without_build_id(place).size());
        crash.stack.push_back(fmt::format("(no names, since {})", result.failure));
      }
      send_(crash, job);
    }
    name_crashes();
  };
  naming_.start(Inspection::Task::name_stacks, to_bytes(places), pass_on);
}

void StackReader::read(int job, int rank, RankProcesses processes) {
  if (ranks_.empty()) reading_soon_ = loop_.after({}, [this] { read_ranks(); });
  ranks_.push_back({job, rank, std::move(processes)});
}

void StackReader::read_ranks() {
  if (ranks_.empty() || reading_.is_busy()) return;
  std::vector<RankProcesses> processes;
  processes.reserve(ranks_.size());
  for (const WantedRank& rank : ranks_) processes.push_back(rank.processes);
  const auto pass_on = [this, ranks = std::exchange(ranks_, {})](const InspectionRun::Result& result) {
    const auto stacks = result.failure.empty() ? Decoder(result.answer).next<std::vector<ProcessStacks>>()
                                               : std::vector<ProcessStacks>();
    for (std::size_t index = 0; index < ranks.size(); ++index) {
      const auto& [job, rank, known] = ranks[index];
      const pid_t process = known.started_mpi.empty() ? known.started : known.started_mpi.back();
      const ProcessStacks none{process, {{"no stack, since " + result.failure}}};
      send_(message::StackAnswer{rank, index < stacks.size() ? stacks[index] : none}, job);
    }
    read_ranks();
  };
  reading_.start(Inspection::Task::read_stacks, to_bytes(processes), pass_on);
}

}  // namespace plait
