#pragma once

// Values that are one word out of a list.

#include "base/error.hpp"
#include "base/text.hpp"

namespace plait {

template <class Value>
struct Choice {
  std::string_view word;
  Value value;
};

template <class Value, std::size_t Size>
Value choose(const Choice<Value> (&choices)[Size], std::string_view word, std::string_view what,
             std::string_view wanted) {
  for (const Choice<Value>& choice : choices) {
    if (choice.word == lower_case(word)) return choice.value;
  }
  fail("{} is '{}', but must be {}", what, word, wanted);
}

}  // namespace plait
