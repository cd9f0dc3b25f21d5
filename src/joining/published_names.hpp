#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "base/file_descriptor.hpp"
#include "base/process_name.hpp"

namespace plait::joining {

// The names of services, as files in a private folder of the user's home, so that no server has to run. A
// service is a folder with a file for each process that has published it. Those go with this object, and a
// lookup on the same host skips the files of a process that has crashed.
class PublishedNames {
 public:
  // `home` is empty if there is none.
  PublishedNames(std::string home, const ProcessName& owner) : home_(std::move(home)), owner_(owner) {}
  PublishedNames(const PublishedNames&) = delete;
  ~PublishedNames();

  void publish(std::string_view service, std::string_view port);
  void unpublish(std::string_view service, std::string_view port);
  // If several have published it: the newest of those that this process's launcher has started, else of all.
  std::string look_up(std::string_view service) const;

 private:
  struct Entry {
    std::string port;
    std::filesystem::path folder;
    std::filesystem::path file;
    FileDescriptor lock;  // shows that this process lives
  };

  std::filesystem::path folder_of(std::string_view service) const;
  std::string launcher_prefix() const;
  std::filesystem::path own_file_of(std::string_view service) const;
  static void withdraw(const Entry& entry) noexcept;

  std::string home_;
  ProcessName owner_;
  std::map<std::string, Entry, std::less<>> entries_;
};

}  // namespace plait::joining
