#include "runtime/plugins.hpp"

#include <dlfcn.h>

#include <array>
#include <csignal>
#include <filesystem>

#include "base/error.hpp"
#include "base/installation.hpp"
#include "base/text.hpp"

namespace plait {
namespace {

// libfabric and UCX install handlers and a signal stack of their own as they load; the program's must survive
// that.
class KeptSignalHandlers {
 public:
  KeptSignalHandlers() {
    for (int signal = 1; signal < int(actions_.size()); ++signal)
      sigaction(signal, nullptr, &actions_[signal]);
    sigaltstack(nullptr, &stack_);
  }
  KeptSignalHandlers(const KeptSignalHandlers&) = delete;
  ~KeptSignalHandlers() {
    for (int signal = 1; signal < int(actions_.size()); ++signal)
      sigaction(signal, &actions_[signal], nullptr);
    sigaltstack(&stack_, nullptr);
  }

 private:
  std::array<struct sigaction, 32> actions_{};
  stack_t stack_{};
};

}  // namespace

std::string own_plugin_folder() { return own_prefix() + "/lib/plait"; }

std::vector<std::string> files_in(const std::string& folder) {
  std::vector<std::string> files;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable))
    files.push_back(entry.path());
  return files;
}

std::map<std::string, std::string> find_plugins(std::vector<std::string> folders) {
  constexpr std::string_view prefix = "libplait_";
  folders.push_back(own_plugin_folder());
  std::map<std::string, std::string> plugins;
  for (const std::string& folder : folders) {
    for (const std::filesystem::path file : files_in(folder)) {
      const std::string stem = file.stem();
      if (file.extension() != ".so" || !stem.starts_with(prefix)) continue;
      plugins.emplace(lower_case(stem.substr(prefix.size())), file);
    }
  }
  return plugins;
}

std::unique_ptr<Transport> create_from_plugin(const std::string& file, TransportHost& host,
                                              std::string_view name) {
  const KeptSignalHandlers kept;
  void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) fail("{}", dlerror());
  const auto* plugin = static_cast<const TransportPlugin*>(dlsym(library, "plait_transport_plugin"));
  if (plugin == nullptr) fail("{} is no transport plug-in: it lacks plait_transport_plugin", file);
  if (plugin->interface_version != transport_interface_version) {
    fail(
        "{} has interface version {}, but this Plait has version {}; rebuild it against this "
        "plait/transport.hpp",
        file, plugin->interface_version, transport_interface_version);
  }
  return plugin->create(host, name);
}

}  // namespace plait
