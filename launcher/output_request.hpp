#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace plait {

enum class OutputTag : std::uint8_t {
  none,
  open_mpi,    // [1,3]<stdout>:
  open_mpi_5,  // a pattern, then <stdout>: and a blank
  hydra,       // [3]
  pattern,
};

enum class Timestamp : std::uint8_t { none, open_mpi, open_mpi_5, intel };

// What follows when a rank that is outside MPI exits with a status other than 0.
enum class OnBadStatus : std::uint8_t { end_job, run_on_and_fail, run_on_and_succeed };

// One for standard output and one for standard error, in the form that supervise/output_patterns.hpp reads.
using StreamPatterns = std::array<std::string, 2>;

// The pattern that stands for `text` itself.
inline std::string literal_pattern(std::string_view text) {
  std::string pattern;
  for (const char letter : text) pattern.append(letter == '{' || letter == '}' ? 2 : 1, letter);
  return pattern;
}

// Where the ranks' output goes, how it is marked, and what becomes of their exit statuses.
struct OutputRequest {
  OutputTag tag = OutputTag::none;
  StreamPatterns tag_patterns;
  Timestamp timestamp = Timestamp::none;

  std::string folder;  // --output-filename: a copy goes to FOLDER/1/rank.N/{stdout,stderr}
  bool folder_has_job_level = true;
  StreamPatterns files;     // wins over `folder`
  bool files_only = false;  // a stream that has a file is not shown
  bool merges_stderr = false;
  bool is_raw = false;  // unfinished lines are not held back

  std::optional<OnBadStatus> on_bad_status;  // by default: end_job
  bool lists_statuses = false;
};

}  // namespace plait
