#include "api/objects/info.hpp"

#include <unistd.h>

#include <bit>
#include <climits>
#include <fstream>

#include "base/environment.hpp"
#include "base/text.hpp"

namespace plait::api {

InfoEntries Info::entries() const {
  const std::lock_guard lock(mutex_);
  return entries_;
}

std::size_t Info::size() const {
  const std::lock_guard lock(mutex_);
  return entries_.size();
}

std::string Info::key_at(int index) const {
  const std::lock_guard lock(mutex_);
  if (std::size_t(index) >= entries_.size())
    fail(ErrorClass::arg, "n is {}, but info has {} keys", index, entries_.size());
  return entries_[index].first;
}

std::optional<std::string> Info::get(std::string_view key) const {
  const std::lock_guard lock(mutex_);
  for (const auto& entry : entries_) {
    if (entry.first == key) return entry.second;
  }
  return std::nullopt;
}

void Info::set(std::string_view key, std::string_view value) {
  const std::lock_guard lock(mutex_);
  for (auto& entry : entries_) {
    if (entry.first != key) continue;
    entry.second = value;
    return;
  }
  entries_.emplace_back(key, value);
}

bool Info::erase(std::string_view key) {
  const std::lock_guard lock(mutex_);
  return std::erase_if(entries_, [&](const auto& entry) { return entry.first == key; }) != 0;
}

std::size_t alignment_in(const Info* hints) {
  const auto hint = hints != nullptr ? hints->get("mpi_minimum_memory_alignment") : std::nullopt;
  if (!hint) return 1;
  const auto asked = parse_number<std::size_t>(trim(*hint));
  if (!asked || !std::has_single_bit(*asked))
    fail(ErrorClass::info_value, "mpi_minimum_memory_alignment is '{}', which is not a power of two", *hint);
  return *asked;
}

InfoEntries describe_start() {
  InfoEntries entries;
  std::vector<std::string> words;
  std::ifstream command_line("/proc/self/cmdline");
  for (std::string word; std::getline(command_line, word, '\0');) words.push_back(word);
  if (!words.empty()) entries.emplace_back("command", words.front());
  if (words.size() > 1) entries.emplace_back("argv", join(std::span(words).subspan(1), " "));
  entries.emplace_back("host", host_name());
  char directory[PATH_MAX];
  if (::getcwd(directory, sizeof directory) != nullptr) entries.emplace_back("wdir", directory);
  return entries;
}

}  // namespace plait::api
