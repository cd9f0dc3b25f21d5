#include "launcher/system/pipes.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/socket.h>

#include <cerrno>

#include "base/error.hpp"
#include "base/text.hpp"

namespace plait {
namespace {

ChildChannel channel_of(int ours, int theirs) {
  fcntl(ours, F_SETFL, O_NONBLOCK);
  return {FileDescriptor(ours), FileDescriptor(theirs)};
}

ChildChannel make_pipe(int our_end) {
  int ends[2];
  checked(pipe2(ends, O_CLOEXEC), "make a pipe");
  return channel_of(ends[our_end], ends[1 - our_end]);
}

}  // namespace

ChildChannel pipe_from_child() { return make_pipe(0); }
ChildChannel pipe_to_child() { return make_pipe(1); }

ChildChannel socket_to_child(int type) {
  int ends[2];
  checked(socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends), "make a socket pair");
  return channel_of(ends[0], ends[1]);
}

std::vector<int> open_descriptors() {
  std::vector<int> descriptors;
  DIR* folder = opendir("/proc/self/fd");
  if (folder == nullptr) return descriptors;
  while (const dirent* entry = readdir(folder)) {
    if (const auto fd = parse_number<int>(entry->d_name); fd && fd != dirfd(folder))
      descriptors.push_back(*fd);
  }
  closedir(folder);
  return descriptors;
}

void close_own_descriptors(int kept) {
  for (const int fd : open_descriptors()) {
    if (fd != kept && fcntl(fd, F_GETFD) == FD_CLOEXEC) close(fd);
  }
}

std::optional<std::string> read_some(int fd) {
  char bytes[largest_read];
  errno = 0;
  const ssize_t length = read(fd, bytes, sizeof bytes);
  if (length > 0) return std::string(bytes, length);
  if (errno == EAGAIN || errno == EINTR) return std::string();
  return std::nullopt;
}

}  // namespace plait
