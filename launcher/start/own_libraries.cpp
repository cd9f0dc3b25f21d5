#include "launcher/start/own_libraries.hpp"

#include <link.h>

#include <cctype>
#include <cstdlib>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "launcher/system/paths.hpp"

namespace plait {
namespace {

// Each is spelled as in the list where the loader found it, but for slashes at its end.
std::set<std::string> folders_of_loaded_libraries() {
  std::set<std::string> folders;
  const auto add = [](dl_phdr_info* library, std::size_t, void* found) {
    const std::string_view path = library->dlpi_name;
    const std::size_t end = std::min(path.find("/glibc-hwcaps/"), path.rfind('/'));
    if (end != path.npos) static_cast<std::set<std::string>*>(found)->emplace(path.substr(0, end));
    return 0;
  };
  dl_iterate_phdr(add, &folders);
  return folders;
}

std::vector<std::string> used_folders_of(std::string_view library_path) {
  std::set<std::string> loaded = folders_of_loaded_libraries();
  std::vector<std::string> used;
  for (std::string& folder : split(library_path, ":;")) {
    folder.erase(folder.find_last_not_of('/') + 1);
    if (loaded.erase(folder) > 0) used.push_back(resolve_path(current_directory(), folder));
  }
  return used;
}

// The script with-libraries undoes this.
std::string as_plain_word(std::string_view text) {
  std::string word;
  for (const unsigned char letter : text) {
    const bool is_plain =
        std::isalnum(letter) != 0 || std::string_view("_-+.,:/").find(static_cast<char>(letter)) != text.npos;
    word += is_plain ? std::string(1, static_cast<char>(letter)) : fmt::format("@{:03o}", letter);
  }
  return word;
}

}  // namespace

std::vector<std::string> own_libraries_prefix(const std::string& executable) {
  const char* library_path = std::getenv("LD_LIBRARY_PATH");
  if (library_path == nullptr) return {};
  const std::vector<std::string> folders = used_folders_of(library_path);
  // `env` would replace the other host's own list, which the script extends.
  const std::string script = folder_of(folder_of(executable)) + "/lib/plait/with-libraries";
  if (folders.empty() || access(script.c_str(), R_OK) != 0) return {};
  return {"/bin/sh", script, as_plain_word(join(folders, ":"))};
}

}  // namespace plait
