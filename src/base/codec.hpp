// Values as bytes, between processes of one release. Plain structs travel as they are. Any other needs a
// function `members`, in its own namespace, that ties its members together.
#pragma once

#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "base/environment.hpp"
#include "base/error.hpp"

namespace plait {

class Encoder {
 public:
  explicit Encoder(std::string& bytes) : bytes_(bytes) {}

  template <class Value>
  void put(const Value& value) {
    if constexpr (!std::is_trivially_copyable_v<Value>) {
      std::apply([this](const auto&... member) { (this->put(member), ...); },
                 members(const_cast<Value&>(value)));
    } else if constexpr (!std::is_empty_v<Value>) {
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
  }
  void put(const std::string& text) {
    put(text.size());
    bytes_ += text;
  }
  void put(const Environment& variables) {
    put(variables.size());
    for (const auto& [name, value] : variables) {
      put(name);
      put(value);
    }
  }
  template <class Value>
  void put(const std::vector<Value>& values) {
    put(values.size());
    for (const Value& value : values) put(value);
  }
  template <class Value>
  void put(const std::optional<Value>& value) {
    put(value.has_value());
    if (value) put(*value);
  }

 private:
  std::string& bytes_;
};

class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  bool is_at_end() const { return rest_.empty(); }

  template <class Value>
  Value next() {
    Value value{};
    get(value);
    return value;
  }

 private:
  std::string_view take(std::size_t length) {
    if (length > rest_.size()) fail("a message between the parts of Plait is cut short");
    return std::exchange(rest_, rest_.substr(length)).substr(0, length);
  }

  template <class Value>
  void get(Value& value) {
    if constexpr (!std::is_trivially_copyable_v<Value>) {
      std::apply([this](auto&... member) { (this->get(member), ...); }, members(value));
    } else if constexpr (!std::is_empty_v<Value>) {
      take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    }
  }
  void get(std::string& text) { text = take(next<std::size_t>()); }
  void get(Environment& variables) {
    for (auto count = next<std::size_t>(); count > 0; --count) get(variables[next<std::string>()]);
  }
  template <class Value>
  void get(std::vector<Value>& values) {
    for (auto count = next<std::size_t>(); count > 0; --count) get(values.emplace_back());
  }
  template <class Value>
  void get(std::optional<Value>& value) {
    if (next<bool>()) get(value.emplace());
  }

  std::string_view rest_;
};

template <class Value>
std::string to_bytes(const Value& value) {
  std::string bytes;
  Encoder(bytes).put(value);
  return bytes;
}

}  // namespace plait
