// What a window waits for, in the words of a hang report.
#pragma once

#include "base/wait_report.hpp"
#include "rma/window_state.hpp"

namespace plait::rma {

// `target` and `holder` are ranks of the job.
Awaited awaited_lock(const WindowState& window, LockType type, int target, std::optional<int> holder);
// `deed` ends in a preposition, which the window's name follows.
Awaited awaited_rank(const WindowState& window, int rank, std::string_view deed);

}  // namespace plait::rma
