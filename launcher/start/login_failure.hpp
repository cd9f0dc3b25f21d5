#pragma once

#include <string_view>

#include "base/clock.hpp"

namespace plait {

// A way in which ssh fails before it has started anything.
struct LoginFailure {
  std::string_view cause;  // for the note that mpirun tries again; empty if that would not help
  Duration patience{};     // for how long it does, unless the host is a pod
  std::string_view remedy;
};

// From what OpenSSH has printed. Null if that does not tell.
const LoginFailure* diagnose_login(std::string_view printed);

}  // namespace plait
