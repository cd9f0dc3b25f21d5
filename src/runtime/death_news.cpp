#include "runtime/death_news.hpp"

#include <cstdlib>

#include "runtime/bootstrap/launchers.hpp"
#include "runtime/final_flush.hpp"

namespace plait {

// Without mpirun, this process is about to be ended.
std::optional<Death> DeathNews::next_death() {
  try {
    return line_ ? line_->next() : std::nullopt;
  } catch (const Error&) {
    line_.reset();
    return std::nullopt;
  }
}

// Unlike an abort, this leaves the job running.
void DeathNews::end_this_process(std::string_view why) noexcept {
  flush_standard_output();
  flush_files_before_abort();
  reporter_.say("error", why);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace plait
