#include "joining/published_names.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <fstream>
#include <optional>

#include "base/error.hpp"
#include "joining/port_name.hpp"

namespace plait::joining {
namespace {

namespace fs = std::filesystem;

// A file has the publisher's host_tag and the port's name, a line each.
struct Publication {
  std::string host;
  std::string port;
};

std::optional<Publication> read_publication(const fs::path& file) {
  Publication found;
  std::ifstream stream(file);
  if (!std::getline(stream, found.host) || !std::getline(stream, found.port, '\0')) return std::nullopt;
  return found;
}

// Not every shared file system shows one host the locks of another.
bool is_abandoned(const fs::path& file, const Publication& publication) {
  if (publication.host != host_tag()) return false;
  const FileDescriptor reader(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  return reader && flock(reader.get(), LOCK_SH | LOCK_NB) == 0;
}

// Another process may remove the last folder, once it is empty, at any moment.
FileDescriptor create_private_file(const fs::path& file) {
  const fs::path service = file.parent_path();
  for (int attempt = 0; attempt < 8; ++attempt) {
    for (const fs::path& folder : {service.parent_path().parent_path(), service.parent_path(), service}) {
      if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) return {};
    }
    FileDescriptor made(open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    if (made || errno != ENOENT) return made;
  }
  return {};
}

}  // namespace

PublishedNames::~PublishedNames() {
  for (const auto& entry : entries_) withdraw(entry.second);
}

// A service's name may be any text, of any length.
fs::path PublishedNames::folder_of(std::string_view service) const {
  if (home_.empty())
    fail(ErrorClass::service, "published names are kept under $HOME/.plait, and HOME is not set");
  const Proof digest = Secret(Proof{}).prove(std::as_bytes(std::span(service)));
  return fs::path(home_) / ".plait" / "names" / to_hex(std::span(digest).first(16));
}

std::string PublishedNames::launcher_prefix() const { return fmt::format("{:016x}-", owner_.job.launcher); }

fs::path PublishedNames::own_file_of(std::string_view service) const {
  return folder_of(service) / fmt::format("{}{}-{}", launcher_prefix(), owner_.job.number, owner_.rank);
}

void PublishedNames::publish(std::string_view service, std::string_view port) {
  const fs::path file = own_file_of(service);
  const fs::path draft = fs::path(file).concat(".draft");
  FileDescriptor lock = create_private_file(draft);
  if (lock) flock(lock.get(), LOCK_EX | LOCK_NB);
  if (!lock || !write_all(lock.get(), fmt::format("{}\n{}", host_tag(), port)) || fsync(lock.get()) != 0 ||
      rename(draft.c_str(), file.c_str()) != 0) {
    fail(ErrorClass::service,
         "cannot publish '{:.80}' in {}: {}; set HOME to a folder that all the hosts can write to", service,
         file.parent_path().string(), errno_text(errno));
  }
  entries_[std::string(service)] = {std::string(port), file.parent_path(), file, std::move(lock)};
}

void PublishedNames::unpublish(std::string_view service, std::string_view port) {
  const auto entry = entries_.find(service);
  if (entry == entries_.end() || entry->second.port != port)
    fail(ErrorClass::service, "this process has not published '{:.80}' with that port", service);
  withdraw(entry->second);
  entries_.erase(entry);
}

void PublishedNames::withdraw(const Entry& entry) noexcept {
  unlink(entry.file.c_str());
  rmdir(entry.folder.c_str());
}

std::string PublishedNames::look_up(std::string_view service) const {
  const fs::path folder = folder_of(service);
  std::map<std::pair<bool, fs::file_time_type>, std::string> ports;
  std::error_code ignored;
  for (const fs::directory_entry& file : fs::directory_iterator(folder, ignored)) {
    const std::optional<Publication> found =
        file.path().has_extension() ? std::nullopt : read_publication(file);
    if (!found) continue;
    if (is_abandoned(file, *found)) {
      fs::remove(file, ignored);
    } else {
      ports[{file.path().filename().string().starts_with(launcher_prefix()), file.last_write_time(ignored)}] =
          found->port;
    }
  }
  if (ports.empty()) {
    fail(ErrorClass::name, "'{:.80}' is not published; the publisher must run as the same user, and share {}",
         service, folder.parent_path().string());
  }
  return ports.rbegin()->second;
}

}  // namespace plait::joining
