// How an MPI_T function is defined. It calls no error handler, and works at any time.
#pragma once

#include <algorithm>

#include "api/entry.hpp"
#include "api/objects/tool_interface.hpp"

namespace plait::api {

class ToolError : public std::exception {
 public:
  explicit ToolError(int with_code) : code(with_code) {}
  int code;
};

// Runs the body with the interface's mutex, if it is initialized, and turns what it throws into a code.
int tool_call(FunctionRef<void> body);
// Inside such a body.
inline ToolInterface::Open& tools() { return *tool_interface.open; }

template <class Items>
auto& item_at(const Items& items, int index) {
  if (index < 0 || index >= std::ssize(items)) throw ToolError(MPI_T_ERR_INVALID_INDEX);
  return items[index];
}

template <class Items, class Test>
int index_of_named(const Items& items, const Test& has_name) {
  const auto found = std::ranges::find_if(items, has_name);
  if (found == std::ranges::end(items)) throw ToolError(MPI_T_ERR_INVALID_NAME);
  return int(found - std::ranges::begin(items));
}

// A handle is the address of an item in a list.
template <class Item>
auto place_of_handle(std::list<Item>& items, const void* handle, int error = MPI_T_ERR_INVALID_HANDLE) {
  const auto found = std::ranges::find_if(items, [&](const Item& item) { return &item == handle; });
  if (found == items.end()) throw ToolError(error);
  return found;
}

// A tool may pass null for any result that describes something.
template <class T>
void give(T* result, std::type_identity_t<T> value) {
  if (result != nullptr) *result = value;
}
// `length` comes in as the room, and goes out as the length with the terminator. With no room, it is the room
// that the text needs.
void give_text(char* buffer, int* length, std::string_view text);

// The one enumeration, of the settings that are on or off.
MPI_T_enum switch_enumeration();

}  // namespace plait::api
