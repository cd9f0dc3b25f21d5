#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "plait/transport.hpp"

namespace plait {

// PREFIX/lib/plait, for the copy of Plait that this code belongs to.
std::string own_plugin_folder();

// The paths in a folder; none if it cannot be read.
std::vector<std::string> files_in(const std::string& folder);

// The file of each plug-in by its name, from the first of `folders`, or else Plait's own, that has it.
std::map<std::string, std::string> find_plugins(std::vector<std::string> folders);

// The library stays loaded for good.
std::unique_ptr<Transport> create_from_plugin(const std::string& file, TransportHost& host,
                                              std::string_view name);

}  // namespace plait
