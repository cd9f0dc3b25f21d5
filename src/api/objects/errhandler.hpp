#pragma once

#include <functional>
#include <optional>

#include "api/objects/object.hpp"

namespace plait::api {

struct Errhandler : Object {
  static constexpr Kind kind = Kind::errhandler;
  using Function = std::function<void(std::uint32_t owner_id, int& code)>;

  // With no function, errors end the job.
  explicit Errhandler(Function function = {}, std::optional<Kind> owner_kind = {})
      : function(std::move(function)), owner_kind(owner_kind) {}
  bool is_fatal() const { return !function; }

  Function function;
  std::optional<Kind> owner_kind;  // a predefined one suits any
};

}  // namespace plait::api
