// A rank that uses the bootstrap alone, and behaves as its arguments say.
//
//   launch_probe [CARD_BYTES]     checks the exchange and a barrier, and prints who it is
//   launch_probe abort|exit RANK CODE   that rank goes while the others wait for it
//   launch_probe abort-early RANK CODE  that rank aborts before the others enter the barrier
//   launch_probe late RANK CODE   that rank exits with CODE after finalizing, while the others still work
//   launch_probe hang [ASKER]     answers reports for ever, but for the last rank; ASKER asks for one

#include <poll.h>

#include <cstdio>
#include <vector>

#include "base/codec.hpp"
#include "base/error.hpp"
#include "base/report_channel.hpp"
#include "base/text.hpp"
#include "base/wait_report.hpp"
#include "runtime/bootstrap.hpp"

namespace plait {
namespace {

using Arguments = std::vector<std::string>;

std::string card_for(int rank, int length) {
  std::string card(std::size_t(length) * (rank % 3), '\0');
  for (std::size_t index = 0; index < card.size(); ++index) card[index] = static_cast<char>(index * 7 + rank);
  return card;
}

void await_readable(int fd) {
  pollfd wanted{.fd = fd, .events = POLLIN};
  poll(&wanted, 1, -1);
}

void finish(Bootstrap& job) {
  job.begin_barrier();
  while (!job.barrier_ended()) await_readable(job.descriptor());
  job.finalize();
}

[[noreturn]] void hang(Bootstrap& job, int asker) {
  auto reports = ReportChannel::inherited(current_environment());
  if (!reports) fail("there is no report channel");
  if (job.rank() == asker) reports->send(ReportPacket::Kind::collect, "is tired of waiting");
  std::puts("hanging");
  for (;;) {
    await_readable(job.rank() + 1 < job.size() ? reports->descriptor() : -1);
    if (reports->receive()) reports->send(ReportPacket::Kind::answer, to_bytes(WaitReport{{"the probe"}}));
  }
}

int probe(const Arguments& arguments) {
  const std::string mode = arguments.empty() ? "20" : arguments[0];
  const int chosen = arguments.size() > 1 ? std::stoi(arguments[1]) : -1;
  const int code = arguments.size() > 2 ? std::stoi(arguments[2]) : 0;
  const int card_length = parse_number<int>(mode).value_or(0);

  const auto job = join_job(current_environment());
  job->publish(card_for(job->rank(), card_length));
  while (!job->has_all_cards()) await_readable(job->descriptor());
  for (int peer = 0; peer < job->size() && card_length > 0; ++peer) {
    if (job->card_of(peer) != card_for(peer, card_length)) fail("the card of rank {} is wrong", peer);
  }
  if (mode == "hang") hang(*job, chosen);
  if (mode.starts_with("abort") && job->rank() == chosen) job->abort(code);
  if (mode == "abort-early") poll(nullptr, 0, -1);
  if (mode == "exit" && job->rank() == chosen) return code;
  finish(*job);
  if (mode == "late" && job->rank() == chosen) return code;
  if (mode == "late") poll(nullptr, 0, 500);
  fmt::print("rank {} of {} in program {} on {} with secret {}\n", job->rank(), job->size(),
             job->program_number(), host_name(), job->secret().hex());
  return 0;
}

}  // namespace
}  // namespace plait

int main(int argc, char** argv) {
  try {
    return plait::probe({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "probe: %s\n", error.what());
    return 70;
  }
}
