#pragma once

#include <optional>

#include "base/environment.hpp"

namespace plait {

// For a process that mpirun has not started: the slots that the user or a batch job's variables state.
std::optional<int> stated_slots(const Environment& environment);

// The cores that hold the CPUs of a list such as "0-7,16".
int count_cores(const std::string& cpus);

}  // namespace plait
