#pragma once

// The options whose values have a grammar of their own. Each throws on a value that it cannot read.

#include "launcher/plan/option_table.hpp"

namespace plait {

void set_launcher(CommandLine& line, const OptionUse& use);
void set_abi(CommandLine& line, const OptionUse& use);
void set_timeout(CommandLine& line, const OptionUse& use);
void set_variable(Environment& variables, const OptionUse& use);

LauncherKind parse_launcher(std::string_view word, std::string_view what);
void note_ignored(CommandLine& line, std::string_view what);

}  // namespace plait
