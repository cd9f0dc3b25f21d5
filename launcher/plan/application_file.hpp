#pragma once

// The file of --app and -configfile: a command line with a line for each program.

#include <string_view>

#include "launcher/plan/command_line.hpp"

namespace plait {

inline constexpr std::size_t max_listed_programs = 65'536;

// Adds the programs to `line.listed_programs`. A line without a program acts as if it stood on the command
// line.
void parse_application_file(CommandLine& line, std::string_view text, std::string_view path);

// Puts the listed programs in the place of the last request, whose options become their defaults.
void adopt_listed_programs(CommandLine& line);

}  // namespace plait
