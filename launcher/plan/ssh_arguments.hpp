#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace plait {

// Splits at blanks, but for those in quotes or behind a backslash. Nothing is expanded. Where a quote is
// never closed, as in /home/o'brien, all quotes are plain letters.
std::vector<std::string> split_quoted(std::string_view text);

// Options that were written for another launcher, each part as text for split_quoted.
struct SortedSshOptions {
  std::string usable;
  std::string unusable;  // such as -n, with which ssh would not run the daemon or not pass its token on
};

// Throws Error if `text` is not ssh's options at all, but srun's, for example.
SortedSshOptions sort_ssh_options(std::string_view text);

}  // namespace plait
