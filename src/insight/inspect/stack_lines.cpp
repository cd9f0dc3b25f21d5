#include "insight/inspect/stack_lines.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/code_place.hpp"

namespace plait::insight {
namespace {

bool is_in_mpi(const Frame& frame) { return is_in_mpi_library(frame.module); }

std::span<const Frame> without_start_up(Symbols& symbols, std::span<const Frame> frames) {
  for (std::size_t index = 0; index < frames.size(); ++index) {
    const std::string function = symbols.function_at(frames[index]);
    if (function == "main") return frames.first(index + 1);
    if (index > 0 && (function.starts_with("__libc_start_") || function == "start_thread"))
      return frames.first(index);
  }
  return frames;
}

Stack shortened(const Stack& all) {
  constexpr std::ptrdiff_t inner_lines = 24;
  constexpr std::ptrdiff_t outer_lines = 8;
  Stack lines;
  for (auto line = all.begin(); line != all.end();) {
    const auto next = std::find_if(line, all.end(), [&](const std::string& other) { return other != *line; });
    lines.push_back(next - line > 1 ? fmt::format("{} ({} times)", *line, next - line) : *line);
    line = next;
  }
  const std::ptrdiff_t excess = std::ssize(lines) - inner_lines - outer_lines;
  if (excess > 1) {
    lines.erase(lines.begin() + inner_lines + 1, lines.end() - outer_lines);
    lines[inner_lines] = fmt::format("({} more)", excess);
  }
  return lines;
}

void append(Stack& lines, const Stack& more) { lines.insert(lines.end(), more.begin(), more.end()); }

// `call` has the frames of the C library, and then perhaps those of the Fortran one.
std::string name_mpi_call(Symbols& symbols, std::span<const Frame> call) {
  const auto entry = std::find_if(call.rbegin(), call.rend(),
                                  [&](const Frame& frame) { return frame.module == call.front().module; });
  const std::string name = symbols.function_at(*entry);
  if (name.empty()) return module_and_offset(*entry);
  return name.starts_with("PMPI") ? name.substr(1) : name;
}

}  // namespace

Stack describe_stack(Symbols& symbols, std::span<const Frame> frames) {
  Stack lines;
  for (const Frame& frame : without_start_up(symbols, frames)) append(lines, symbols.describe(frame));
  return shortened(lines);
}

Stack describe_stack_outside_mpi(Symbols& symbols, std::span<const Frame> frames) {
  frames = without_start_up(symbols, frames);
  Stack lines;
  for (auto start = frames.begin(); start != frames.end();) {
    const auto call = std::find_if(start, frames.end(), is_in_mpi);
    const auto caller = std::find_if_not(call, frames.end(), is_in_mpi);
    // What MPI has called is its own business, unless that leads back into the program.
    const auto is_callback = [&](const Frame& frame) { return frame.module == caller->module; };
    if (caller == frames.end() || std::any_of(start, call, is_callback)) {
      for (const Frame& frame : std::span(start, call)) append(lines, symbols.describe(frame));
    }
    if (call != caller) lines.push_back(name_mpi_call(symbols, {call, caller}));
    start = caller;
    // The caller's frames are the program's, whatever comes further out.
    for (; start != frames.end() && !is_in_mpi(*start); ++start) append(lines, symbols.describe(*start));
  }
  return shortened(lines);
}

}  // namespace plait::insight
