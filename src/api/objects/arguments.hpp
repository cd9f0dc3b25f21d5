// Checks of plain arguments. Each takes the argument's name in the standard, for the message.
#pragma once

#include <span>
#include <string_view>
#include <utility>

#include "base/error.hpp"
#include "datatype/buffer.hpp"

namespace plait::api {

[[noreturn, gnu::cold]] void refuse_null(const char* argument);
[[noreturn, gnu::cold]] void refuse_count(Count count, const char* argument);
[[noreturn, gnu::cold]] void refuse_negative(Count value, const char* argument);

// What a pointer argument points to.
template <class T>
T& required(T* pointer, const char* argument) {
  if (pointer == nullptr) [[unlikely]]
    refuse_null(argument);
  return *pointer;
}

// A number of items, which fails with the class `count`.
inline Count checked_count(Count count, const char* argument = "count") {
  if (count < 0) [[unlikely]]
    refuse_count(count, argument);
  return count;
}

// Any other number, which fails with the class `arg`.
template <class Number>
Number non_negative(Number value, const char* argument) {
  if (value < 0) [[unlikely]]
    refuse_negative(value, argument);
  return value;
}

template <class Number>
Number positive(Number value, const char* argument) {
  if (value < 1) fail(ErrorClass::arg, "{} is {}, but it must be at least 1", argument, value);
  return value;
}

// An array, which may be null if it is empty. `length` has been checked.
template <class T>
std::span<T> array_of(T* items, Count length, const char* argument) {
  if (items == nullptr && length != 0) [[unlikely]]
    refuse_null(argument);
  return {items, static_cast<std::size_t>(length)};
}

inline std::string_view text_of(const char* text, const char* argument) { return &required(text, argument); }

// Copies as much as fits in `capacity` bytes, with a terminator. Returns the length copied.
int copy_text(std::string_view text, char* out, std::size_t capacity);

}  // namespace plait::api
