#include "launcher/supervise/job.hpp"

#include "base/number_ranges.hpp"
#include "launcher/rank_text.hpp"

namespace plait {

Job::Job(const Surroundings& around, JobPlan plan, int parent)
    : around_(around),
      plan_(std::move(plan)),
      parent_(parent),
      ranks_(plan_.size),
      running_(plan_.size),
      open_parts_(plan_.hosts.size()) {
  around.reports.add_job(plan_);
}

void Job::start() {
  const std::vector<int> hosts = around_.hosts.enlist(plan_);
  for (std::size_t part = 0; part < hosts.size(); ++part) {
    const std::vector<RankPlan>& ranks = plan_.hosts[part].ranks;
    parts_.push_back({.host = hosts[part], .living = ranks.size(), .in_slots = ranks.size()});
    part_of_host_[hosts[part]] = part;
    for (const RankPlan& rank : ranks) ranks_[rank.rank] = {.part = part, .program = rank.program};
  }
  around_.hosts.start(plan_, hosts);
  guarded([this] {
    output_.open_files();
    input_.emplace(around_.loop, plan_, [this](int part, const SealedMessage& piece) {
      around_.hosts.send(parts_[part].host, piece);
    });
  });
}

std::optional<Spawner> Job::spawner_at(std::int64_t rank) const {
  if (rank < 0 || rank >= plan_.size) return std::nullopt;
  return Spawner{plan_.programs[ranks_[rank].program], plan_.hosts[ranks_[rank].part].name};
}

void Job::count_slots(HostStates& states, bool is_lasting) const {
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    SlotUse& use = states[plan_.hosts[part].name].use;
    const int ranks = static_cast<int>(parts_[part].in_slots);
    use = {use.ranks + ranks, use.lasting + (is_lasting ? ranks : 0)};
  }
}

void Job::guarded(const std::function<void()>& step) {
  try {
    step();
  } catch (const Error& error) {
    report_failure({1, error.what()});
  }
}

void Job::report_failure(message::Failure failure) {
  if (is_cancelled_) return;
  failure.is_death &= has_started_;
  has_failed_to_start_ |= !has_started_ && !failure.is_exit_outside_mpi;
  around_.failed(*this, failure);
}

void Job::send_to_parts(const Message& message) {
  const SealedMessage sealed(message, plan_.number);
  for (const Part& part : parts_) around_.hosts.send(part.host, sealed);
}

void Job::cancel() {
  if (!std::exchange(is_cancelled_, true)) send_to_parts(message::Cancel{});
}

std::string Job::name_of(int rank) const {
  return name_rank(plan_.number, rank, plan_.hosts[ranks_[rank].part].name);
}

void Job::receive(int host, Message& message) {
  const auto part = part_of_host_.find(host);
  if (part != part_of_host_.end()) std::visit([&](auto& body) { handle(part->second, body); }, message);
}

void Job::handle(std::size_t, message::Failure& failure) { report_failure(std::move(failure)); }

void Job::handle(std::size_t, message::Died& death) {
  if (!has_started_) return report_failure({death.status, death.cause});
  around_.died({{mark_dead(death.rank, std::move(death.cause))}});
  excuse_dead_parts();
}

Death Job::mark_dead(int rank, std::string cause) {
  Part& part = parts_[ranks_[rank].part];
  ranks_[rank].is_dead = true;
  --part.living;
  --part.in_slots;
  return {{{plan_.launcher_id, static_cast<std::uint64_t>(plan_.number)}, rank}, std::move(cause)};
}

void Job::mark_ended(int rank) {
  if (std::exchange(ranks_[rank].has_ended, true)) return;
  --running_;
  if (!ranks_[rank].is_dead) --parts_[ranks_[rank].part].in_slots;
  around_.reports.rank_ended(plan_.number, rank);
}

void Job::handle(std::size_t, message::RankEnded& ended) {
  ranks_[ended.rank].status = ended.status;
  mark_ended(ended.rank);
  if (ranks_[ended.rank].is_dead || is_cancelled_) return;
  if (plan_.number > 0 && ended.barriers == 0)
    return report_failure({1, name_of(ended.rank) + " exited without calling MPI_Init"});
  has_survivor_ = true;
  around_.rank_exited(*this, name_of(ended.rank));
  barrier_.note(ended);
  refuse_endless_barrier();
}

void Job::handle(std::size_t part, message::PartEnded&) { end_part(part); }

void Job::end_part(std::size_t part) {
  if (std::exchange(parts_[part].has_ended, true)) return;
  --open_parts_;
  for (const RankPlan& rank : plan_.hosts[part].ranks) mark_ended(rank.rank);
  if (input_) input_->closed(static_cast<int>(part));
}

void Job::host_lost(int host, const std::string& explanation) {
  const auto entry = part_of_host_.find(host);
  if (entry == part_of_host_.end() || parts_[entry->second].has_ended) return;
  const HostPlan& place = plan_.hosts[entry->second];
  if (!plan_.tolerates_faults || !has_started_ || place.is_local) {
    end_part(entry->second);
    return report_failure({1, explanation});
  }

  message::Deaths news;
  std::vector<int> lost;
  for (const RankPlan& rank : place.ranks) {
    if (ranks_[rank.rank].is_dead || ranks_[rank.rank].has_ended) continue;
    lost.push_back(rank.rank);
    news.deaths.push_back(
        mark_dead(rank.rank, fmt::format("{} is lost, since {}", name_of(rank.rank), explanation)));
  }
  end_part(entry->second);
  if (lost.empty()) return;
  around_.died(news);
  const std::string of_job = plan_.number == 0 ? "" : fmt::format(" of job {}", plan_.number);
  report_failure({.text = fmt::format("{}, so {}{} {} dead", explanation, name_ranks(lost), of_job,
                                      lost.size() == 1 ? "is" : "are"),
                  .is_death = true});
  excuse_dead_parts();
}

void Job::handle(std::size_t, message::BarrierAwaited& awaited) {
  barrier_.note(awaited);
  refuse_endless_barrier();
}

void Job::refuse_endless_barrier() {
  if (const auto absentee = barrier_.absentee())
    report_failure({1, describe_absence(*absentee, name_of(absentee->rank))});
}

// A host with some living ranks excuses its dead by itself.
void Job::excuse_dead_parts() {
  for (Part& part : parts_) {
    if (parts_filled_ > 0 && part.living == 0) fill_barrier(part, {});
  }
}

void Job::handle(std::size_t part, message::BarrierFilled& filled) {
  fill_barrier(parts_[part], std::move(filled));
  if (parts_filled_ == 1) excuse_dead_parts();
}

void Job::fill_barrier(Part& part, message::BarrierFilled filled) {
  if (has_failed_to_start_ || is_cancelled_ || std::exchange(part.has_filled_barrier, true)) return;
  ++parts_filled_;
  guarded([&] {
    auto end = barrier_.fill(std::move(filled));
    if (!end) return;
    parts_filled_ = 0;
    for (Part& each : parts_) each.has_filled_barrier = false;
    const bool has_cards = !end->card_table.empty();
    if (!has_started_ && !has_cards) notice_another_mpi();
    around_.reports.job_started(plan_.number);
    send_to_parts(*std::move(end));
    if (has_cards && !std::exchange(has_started_, true)) around_.started(*this);
  });
}

// Only another library passes a barrier before it has given its cards.
void Job::notice_another_mpi() const {
  if (plan_.number > 0) fail("its ranks run on another MPI; link the program dynamically");
  if (plan_.abi != AbiChoice::automatic) return;
  around_.console.warn("another MPI",
                       "mpirun: the ranks run on another MPI's library; link the program dynamically, and "
                       "let its wrapper keep LD_AUDIT; --abi none silences this note\n");
}

void Job::handle(std::size_t part, message::Output& output) {
  parts_[part].unpaid_output += output.bytes.size();
  owes_for_output_ |= parts_[part].unpaid_output >= output_window / 4;
  guarded([&] { output_.take(output); });
}

void Job::pay_for_output() {
  if (around_.console.is_behind() || !std::exchange(owes_for_output_, false)) return;
  for (Part& part : parts_) {
    if (part.unpaid_output == 0) continue;
    around_.hosts.send(
        part.host, SealedMessage(message::OutputTaken{std::exchange(part.unpaid_output, 0)}, plan_.number));
  }
}

void Job::handle(std::size_t part, message::InputTaken& taken) {
  if (input_) input_->taken(static_cast<int>(part), taken.bytes);
}

void Job::handle(std::size_t part, message::InputClosed&) {
  if (input_) input_->closed(static_cast<int>(part));
}

void Job::finish() {
  input_.reset();
  guarded([this] { output_.finish(); });
}

void Job::note_statuses() const {
  if (!plan_.output.lists_statuses) return;
  std::string text = plan_.number == 0 ? "Exit codes:" : fmt::format("Exit codes of job {}:", plan_.number);
  for (const HostPlan& host : plan_.hosts) {
    std::vector<std::string> statuses;
    for (const RankPlan& rank : host.ranks) {
      const std::optional<int> status = ranks_[rank.rank].status;
      statuses.push_back(status ? std::to_string(*status) : "?");
    }
    text += fmt::format(" [{}] {}", host.name, join(statuses, ","));
  }
  around_.console.note(text);
}

}  // namespace plait
