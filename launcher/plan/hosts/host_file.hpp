#pragma once

#include <string>
#include <string_view>

#include "launcher/plan/hosts/host_list.hpp"

namespace plait {

// The hosts that `+n2`, `+e` or `+e:2` stands for. Throws if there are none.
using RelativeHosts = std::function<std::vector<Host>(std::string_view name)>;

// Both throw, with `path` or `option` and the cause, on a bad entry and on a list without a slot.
HostList parse_host_file(std::string_view text, std::string_view path, const RelativeHosts& relative = {});
HostList parse_host_option(std::string_view list, std::string_view option,
                           const RelativeHosts& relative = {});

HostList read_host_file(const std::string& path);

}  // namespace plait
