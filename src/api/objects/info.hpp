#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "api/objects/object.hpp"

namespace plait::api {

using InfoEntries = std::vector<std::pair<std::string, std::string>>;

// Keys keep the order in which they were first set. Any thread may use it.
class Info : public Object {
 public:
  static constexpr Kind kind = Kind::info;
  explicit Info(InfoEntries entries = {}) : entries_(std::move(entries)) {}

  InfoEntries entries() const;
  std::size_t size() const;
  std::string key_at(int index) const;
  std::optional<std::string> get(std::string_view key) const;
  void set(std::string_view key, std::string_view value);
  bool erase(std::string_view key);

 private:
  mutable std::mutex mutex_;
  InfoEntries entries_;
};

// What mpi_minimum_memory_alignment asks for, or 1. The hints may be null.
std::size_t alignment_in(const Info* hints);

// What MPI_INFO_ENV holds before MPI_Init.
InfoEntries describe_start();

}  // namespace plait::api
