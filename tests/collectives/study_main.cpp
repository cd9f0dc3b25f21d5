// collective-study PICTURE.svg [MOST_RANKS [RANKS_PER_HOST]]
//
// Prints each simulated time beside that of the best rival, and draws the times. See docs/collectives.md.
#include <malloc.h>

#include <algorithm>
#include <cstdlib>

#include "base/error.hpp"
#include "base/text.hpp"
#include "benchmarks/common/sizes.hpp"
#include "benchmarks/common/svg.hpp"
#include "tests/collectives/study.hpp"

namespace {

using namespace plait::coll;
using namespace plait::bench;

constexpr std::array host_counts{1,  2,  3,  4,  5,  6,  7,  8,  9,   12,  16,
                                 17, 24, 32, 33, 48, 64, 65, 96, 128, 129, 171};
constexpr std::array compared_host_counts{1, 2, 3, 4, 5, 9, 17, 33, 65, 171};
constexpr std::array<std::size_t, 6> all_sizes{8, 1 << 10, 13'824, 64 << 10, 256 << 10, 1 << 20};

// One process holds the scratch memory of all ranks.
std::vector<std::size_t> sizes_that_fit(int ranks) {
  constexpr std::size_t most_bytes = 400 << 20;
  return {all_sizes.begin(), std::ranges::upper_bound(all_sizes, most_bytes / ranks)};
}

void draw_panel(Svg& svg, Position corner, Collective collective, const std::vector<Finding>& findings) {
  const Scale x{double(findings.front().ranks), double(findings.back().ranks), corner.x + 60, corner.x + 400,
                true};
  const Scale y{0.1, 1e6, corner.y + 270, corner.y + 25, true};
  svg.text({x.start, corner.y + 8}, fmt::format("{}, µs", name_of(collective)), {.bold = true});
  for (const int time : {1, 10, 100, 1'000, 10'000, 100'000}) {
    svg.line({x.start, y(time)}, {x.end, y(time)}, grid_colour);
    svg.text({x.start - 6, y(time)}, std::to_string(time), {.anchor = "end"});
  }
  for (const int ranks : {24, 96, 384, 1536, 4096}) {
    if (ranks > x.high) break;
    svg.line({x(ranks), y.start}, {x(ranks), y.end}, grid_colour);
    svg.text({x(ranks), y.start + 12}, std::to_string(ranks), {.anchor = "middle"});
  }
  svg.text({(x.start + x.end) / 2, y.start + 28}, "ranks", {.anchor = "middle"});
  for (std::size_t size = 0; size < all_sizes.size(); ++size) {
    std::vector<Position> line;
    for (const Finding& finding : findings) {
      if (finding.collective != collective || finding.bytes != all_sizes[size]) continue;
      line.push_back({x(finding.ranks), y(finding.chosen * 1e6)});
      if (finding.is_compared) svg.dot({line.back().x, y(finding.best * 1e6)}, 2, palette(size));
    }
    svg.polyline(line, palette(size));
  }
}

std::string picture_of(const std::vector<Finding>& findings, int per_host) {
  Svg svg;
  svg.text({16, 20}, fmt::format("Simulated, not measured: {} ranks a host", per_host),
           {.size = 15, .bold = true});
  svg.text({16, 42}, "Lines: the chosen algorithm. Dots: the best one. Bytes per rank:");
  for (std::size_t size = 0; size < all_sizes.size(); ++size) {
    svg.text({440 + 60 * double(size), 42}, format_size(all_sizes[size]),
             {.bold = true, .colour = palette(size)});
  }
  for (std::size_t panel = 0; panel < studied_collectives.size(); ++panel) {
    draw_panel(svg, {double(panel % 2) * 420, panel < 2 ? 65.0 : 380.0}, studied_collectives[panel],
               findings);
  }
  return svg.document(850, 695);
}

int number_in(const char* word) { return plait::parse_number<int>(word).value_or(0); }

}  // namespace

int main(int count, char** words) {
  const int most_ranks = count > 2 ? number_in(words[2]) : 4096;
  const int per_host = count > 3 ? number_in(words[3]) : ranks_per_host;
  if (count < 2 || most_ranks < 1 || per_host < 1)
    return std::fputs("Usage: collective-study PICTURE.svg [MOST_RANKS [RANKS_PER_HOST]]\n", stderr), 2;
  // Fresh pages for each simulated job would take most of the time.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  std::vector<Finding> findings;
  for (const int hosts : host_counts) {
    const int ranks = std::min(hosts * per_host, most_ranks);
    if (ranks == 1) continue;
    std::vector<Finding> found = time_choices(ranks, per_host, sizes_that_fit(ranks));
    if (std::ranges::binary_search(compared_host_counts, hosts)) try_rivals(found, per_host);
    for (const Finding& each : found) {
      fmt::print("{:9} {:7} B {:4} ranks {:9.1f} us", name_of(each.collective), each.bytes, ranks,
                 each.chosen * 1e6);
      fmt::print("{}\n", each.is_compared
                             ? fmt::format(" {:.2f} x the best {}", each.regret(), each.best_rival)
                             : "");
    }
    std::fflush(stdout);
    findings.insert(findings.end(), found.begin(), found.end());
    if (ranks == most_ranks) break;
  }
  for (const Collective collective : studied_collectives) {
    double regret = 1;
    double cliff = 1;
    for (const Finding& each : findings) {
      if (each.collective != collective) continue;
      regret = std::max(regret, each.regret());
      cliff = std::max(cliff, cliff_at(each, findings));
    }
    fmt::print("{}: at most {:.2f} x the best, and {:.2f} x a larger job\n", name_of(collective), regret,
               cliff);
  }
  write_file(words[1], picture_of(findings, per_host));
}
