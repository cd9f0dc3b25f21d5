// The transports and rails in use, in words.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "engine/engine.hpp"
#include "runtime/card_book.hpp"

namespace plait {

std::string describe_job(const Engine& engine, int hosts);

// A line for each rail, or else for each device.
std::vector<std::string> describe_rails(const Engine& engine, bool each_rail);

// plait_rails_<rank> and plait_unreachable_<rank>, as docs/benchmarks.md describes them.
std::vector<std::pair<std::string, std::string>> rails_as_info(const Engine& engine);

// Lines to add to the message that a peer cannot be reached.
std::string advice_on_reaching(const CardBook& cards, int peer);

}  // namespace plait
