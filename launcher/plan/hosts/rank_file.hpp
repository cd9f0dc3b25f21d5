#pragma once

// Open MPI's rank files, with lines such as `rank 0=node1 slot=1:0-2`.

#include <string>
#include <string_view>
#include <vector>

#include "launcher/plan/hosts/mapping.hpp"

namespace plait {

// Each rank's place, from rank 0 on. Throws, with the file and the line, on a bad entry or a missing rank.
std::vector<RankPlace> parse_rank_file(std::string_view text, std::string_view path);
std::vector<RankPlace> read_rank_file(const std::string& path);

}  // namespace plait
