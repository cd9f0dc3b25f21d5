#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace plait {

// The option that an unknown one stands for, if it is a plain slip of typing and no other is as near.
std::optional<std::string> mistyped_option(std::string_view given);

}  // namespace plait
