#include "base/wait_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace plait {
namespace {

constexpr std::size_t most_lines_per_wait = 6;

std::string name_peer(const Awaited& message, std::optional<Viewpoint> viewpoint) {
  if (message.peer == Awaited::any) return "any rank";
  if (message.peer == Awaited::stranger) return message.words;
  if (!viewpoint) return fmt::format("rank {}", message.peer);
  const int size = viewpoint->job_size;
  const int ahead = (message.peer - viewpoint->rank + size) % size;
  return fmt::format("rank{:+}", ahead > size / 2 ? ahead - size : ahead);
}

std::string_view note_on(Awaited::State state) {
  switch (state) {
    case Awaited::State::connecting:
      return " (not connected yet)";
    case Awaited::State::queued:
      return " (no room to send it yet)";
    case Awaited::State::moving:
      return " (matched; the data is on its way)";
    default:
      return "";
  }
}

std::string describe_awaited(const Wait& wait, const Awaited& awaited, std::optional<Viewpoint> viewpoint) {
  if (awaited.kind == Awaited::Kind::in_words) return awaited.words;
  if (awaited.kind == Awaited::Kind::own_request) return "a generalized, partitioned or flush request";
  if (awaited.kind == Awaited::Kind::collective) {
    return fmt::format("a collective{} on {}", wait.root ? fmt::format(" with root {}", *wait.root) : "",
                       awaited.comm);
  }
  return fmt::format(
      "a {} {}{}",
      awaited.kind == Awaited::Kind::send ? fmt::format("send of {} bytes", awaited.bytes) : "message",
      describe_envelope(awaited, viewpoint), note_on(awaited.state));
}

std::string describe_wait(const Wait& wait, std::optional<Viewpoint> viewpoint) {
  std::vector<std::string> items;
  std::uint64_t more = wait.omitted;
  for (const Awaited& awaited : wait.awaited) {
    std::string item = describe_awaited(wait, awaited, viewpoint);
    if (awaited.kind == Awaited::Kind::collective && std::count(items.begin(), items.end(), item) > 0)
      continue;
    if (items.size() < most_lines_per_wait) {
      items.push_back(std::move(item));
    } else {
      ++more;
    }
  }
  if (more > 0) items.push_back(fmt::format("and {} more", more));

  std::string text = items.empty() ? "in " + wait.call
                                   : fmt::format("{} waits for{}{}", wait.call, items.size() > 1 ? "\n" : " ",
                                                 join(items, "\n"));
  for (const NearMiss& miss : wait.near_misses) {
    text += fmt::format("\nunmatched, since {} differs: {} bytes {}", miss.difference, miss.message.bytes,
                        describe_envelope(miss.message, viewpoint));
  }
  return text;
}

}  // namespace

std::string describe_envelope(const Awaited& message, std::optional<Viewpoint> viewpoint) {
  const bool is_renumbered = !viewpoint && message.peer_in_comm != message.peer;
  return fmt::format("{} {} with {} on {}{}", message.kind == Awaited::Kind::send ? "to" : "from",
                     name_peer(message, viewpoint),
                     message.tag == Awaited::any ? "any tag" : fmt::format("tag {}", message.tag),
                     message.comm,
                     is_renumbered ? fmt::format(", where that is rank {}", message.peer_in_comm) : "");
}

std::string describe_waits(const WaitReport& waits, std::optional<Viewpoint> viewpoint) {
  std::vector<std::string> threads;
  for (const Wait& wait : waits) threads.push_back(describe_wait(wait, viewpoint));
  std::sort(threads.begin(), threads.end());
  return join(threads, "\nanother thread: ");
}

}  // namespace plait
