#pragma once

// The defaults that an administrator has given the settings. They become variables, after those of other MPI
// libraries have been mapped, and only where none is set.

#include <string>
#include <string_view>
#include <vector>

#include "base/environment.hpp"

namespace plait {

struct SiteDefault {
  std::string name;
  std::string value;
  std::string place;  // FILE:LINE
};
using SiteDefaults = std::vector<SiteDefault>;

// Lists the defaults that an environment has been given. mpirun hands it to its ranks, which read no file.
inline constexpr std::string_view site_defaults_variable = "PLAIT_JOB_SITE_DEFAULTS";

// PREFIX/etc/plait.conf
std::string site_defaults_file();

// None if there is no such file. Throws on a bad line or value. An unknown or repeated name adds to
// `warnings`.
SiteDefaults read_site_defaults(const std::string& path, std::vector<std::string>& warnings);

void add_site_defaults(Environment& environment, const SiteDefaults& defaults);

// Those that add_site_defaults has added, and that still hold.
SiteDefaults site_defaults_in(const Environment& environment);

// For a process other than mpirun: adds the settings that foreign variables and the site's defaults stand
// for.
void complete_settings(Environment& environment, std::vector<std::string>& notes);

// A line for each of the site's defaults that `message` names, to follow it. Some values, such as the name of
// a transport, turn out to be bad only when they are used.
std::string site_defaults_named_in(std::string_view message, const Environment& environment);

// Differs between two ranks that have got different values for a setting on which all must agree. Empty if
// the site has changed none of those.
std::string digest_of_shared_defaults(const Environment& environment);

}  // namespace plait
