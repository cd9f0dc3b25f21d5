#pragma once

#include <memory>

#include "api/objects/object.hpp"
#include "comm/attributes.hpp"

namespace plait::api {

// The program knows a key by its id. The callbacks get the id of the attribute's owner as their handle; they
// are called inside a Guard, so they reach the program's code through call_back.
struct Keyval : Object {
  static constexpr Kind kind = Kind::keyval;
  explicit Keyval(Kind owner_kind) : owner_kind(owner_kind) {}

  // Keeps this object alive.
  std::shared_ptr<const AttributeKey> share();

  Kind owner_kind;
  AttributeKey callbacks;
};

// For MPI_X_dup and MPI_X_free. They open a Guard. If a callback fails, the copy is left with no attributes.
void copy_attributes(const Object& original, const Attributes& from, const Object& copy, Attributes& to);
void clear_attributes(const Object& owner, Attributes& attributes);

}  // namespace plait::api
