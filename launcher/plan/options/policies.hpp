#pragma once

#include "launcher/plan/options/groups.hpp"

namespace plait {

void set_map_by(CommandLine& line, const OptionUse& use);
void set_bind_to(CommandLine& line, const OptionUse& use);
void set_per_host(CommandLine& line, const OptionUse& use);

}  // namespace plait
