// comparison_summary LAYOUTS TARGETS PICTURE < SAMPLES: prints the comparison's tables and draws its picture.

#include <fstream>
#include <sstream>

#include "base/error.hpp"
#include "benchmarks/common/svg.hpp"
#include "benchmarks/comparison/comparison.hpp"

namespace {

std::string read_text(const char* path) {
  const std::ifstream file(path);
  if (!file) plait::fail_with_errno(fmt::format("read {}", path));
  return (std::ostringstream() << file.rdbuf()).str();
}

}  // namespace

int main(int argc, char** argv) {
  using namespace plait::bench;
  try {
    if (argc != 4) plait::fail("usage: comparison_summary LAYOUTS TARGETS PICTURE < SAMPLES");
    const Comparison comparison =
        read_comparison(read_text(argv[1]), read_text(argv[2]), read_text("/dev/stdin"));
    if (comparison.rows.empty()) plait::fail("nothing was measured");
    fmt::print("{}", format_markdown(comparison));
    write_file(argv[3], draw_comparison(comparison));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "compare: %s\n", error.what());
    return 1;
  }
}
