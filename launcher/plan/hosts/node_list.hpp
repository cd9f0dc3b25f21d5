#pragma once

// Slurm's compressed lists.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace plait {

// The trimmed, non-empty parts between the commas that stand outside brackets.
std::vector<std::string_view> split_outside_brackets(std::string_view list);

// `n,gpu-[008-009,012]` gives n, gpu-008, gpu-009 and gpu-012. Throws past max_hosts names.
std::vector<std::string> expand_node_list(std::string_view list);

// `2(x3),1` gives 2, 2, 2 and 1.
std::vector<int> expand_task_counts(std::string_view list);

}  // namespace plait
