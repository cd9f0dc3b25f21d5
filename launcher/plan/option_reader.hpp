#pragma once

// From words to the rows of the option table, and from rows to their effect.

#include "launcher/plan/option_table.hpp"

namespace plait {

using Arguments = std::span<const std::string>;

struct GivenOption {
  const Option* row = nullptr;
  Fate fate = Fate::honoured;
  OptionUse use;
};

// Every vendor takes most of its options after either one dash or two.
std::string_view without_dashes(std::string_view spelling);

bool starts_with_option(Arguments words);

// Takes an option and its values from the front of `rest`. The rows of `dialect` come before all others.
GivenOption take_option(Arguments& rest, const OptionGroup& dialect = {});

void apply_option(CommandLine& line, const GivenOption& option);

// Applies the options at the front of `rest`, up to one such as --help that leaves no job to run.
void apply_options(CommandLine& line, Arguments& rest, const OptionGroup& dialect = {});

// For a row that stands for other options, which `words` spell out.
void apply_as(CommandLine& line, const std::vector<std::string>& words);

// What to say of a row that is ignored or refused.
std::string fate_message(Fate fate, std::string_view name, std::string_view help);

}  // namespace plait
