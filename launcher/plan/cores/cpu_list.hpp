#pragma once

// Lists of CPUs, as users write them and as a host has them.

#include <span>
#include <string_view>

#include "launcher/plan/cores/topology.hpp"

namespace plait {

// The parsers throw on text of another form.

// `0,2-5`. A `+` is a comma too.
CpuList parse_cpu_list(std::string_view text, CpuRange::Numbering numbering);
// `0xf0`, with a bit for each of the kernel's numbers.
CpuList parse_cpu_mask(std::string_view text);
// A rank file's `2-3`, `1:0-2`, `0:*`, `S1` or `0:0,1;1:0`, where the number before a colon is a socket.
CpuList parse_slot_list(std::string_view text);

// A set for each core or hardware thread that `list` names and `cpus` has, in the order of the list.
std::vector<CpuSet> entries_of(const CpuList& list, std::span<const Cpu> cpus, bool threads_are_cores);

// Those of `cpus` that the request allows and does not exclude.
CpuSet listed_cpus(std::span<const Cpu> cpus, const BindingRequest& request);
// The cores, sockets and so on of this host that have any of those; at least 1.
int count_listed_parts(BindingRequest::Level level, const BindingRequest& request);

// How many numbers the list has.
std::int64_t length_of(const CpuList& list);

}  // namespace plait
