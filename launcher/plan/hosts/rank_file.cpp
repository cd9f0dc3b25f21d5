#include "launcher/plan/hosts/rank_file.hpp"

#include <map>

#include "base/error.hpp"
#include "base/list_file.hpp"
#include "base/text.hpp"
#include "launcher/plan/cores/cpu_list.hpp"
#include "launcher/plan/limits.hpp"
#include "launcher/plan/wording.hpp"

namespace plait {
namespace {

std::pair<int, RankPlace> parse_rank_line(std::string_view line) {
  const std::vector<std::string> words = split(line, " \t=");
  const bool has_slots =
      words.size() > 4 && (lower_case(words[3]) == "slot" || lower_case(words[3]) == "slots");
  if ((words.size() != 3 && !has_slots) || lower_case(words[0]) != "rank") {
    fail("{} is not of the form 'rank N=HOST slot=CORES'", in_quotes(line));
  }
  RankPlace place{.host = words[2]};
  if (has_slots) place.cpus = parse_slot_list(join(std::span(words).subspan(4), " "));
  return {parse_count(words[1], "the rank", 0), std::move(place)};
}

}  // namespace

std::vector<RankPlace> parse_rank_file(std::string_view text, std::string_view path) {
  std::map<int, RankPlace> by_rank;
  for_each_entry(text, path, [&](std::string_view line) {
    auto [rank, place] = parse_rank_line(line);
    place.source = fmt::format("{}: rank {}", path, rank);
    if (!by_rank.emplace(rank, std::move(place)).second) fail("rank {} is listed twice", rank);
  });
  if (by_rank.empty()) fail("{} lists no rank", path);

  std::vector<RankPlace> places;
  places.reserve(by_rank.size());
  for (auto& [rank, place] : by_rank) {
    if (rank != std::ssize(places)) fail("{} has no line for rank {}; list every rank", path, places.size());
    places.push_back(std::move(place));
  }
  return places;
}

std::vector<RankPlace> read_rank_file(const std::string& path) {
  return parse_rank_file(read_list_file(path), path);
}

}  // namespace plait
