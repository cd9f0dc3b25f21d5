#include "launcher/audit/process.hpp"

#include <fcntl.h>
#include <link.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cstddef>

#include "base/pmi_names.hpp"
#include "launcher/audit/system_call.hpp"

namespace plait::audit {

std::string_view value_in(char** variables, std::string_view name) {
  for (; *variables != nullptr; ++variables) {
    if (**variables == name.front() && before(*variables, "=") == name) return after(*variables, "=");
  }
  return "";
}

char** end_of(char** list) {
  while (*list != nullptr) ++list;
  return list;
}

std::size_t auxiliary_value(char** variables, std::size_t type) {
  const auto* entry = reinterpret_cast<const ElfW(auxv_t)*>(end_of(variables) + 1);
  while (entry->a_type != AT_NULL && entry->a_type != type) ++entry;
  return entry->a_type == type ? entry->a_un.a_val : 0;
}

OpenFile::OpenFile(const char* path)
    : descriptor_(system_call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC)) {}

OpenFile::~OpenFile() {
  if (*this) system_call(SYS_close, descriptor_);
}

bool OpenFile::read(void* bytes, std::size_t size, std::size_t offset) const {
  return *this && system_call(SYS_pread64, descriptor_, bytes, size, offset) == long(size);
}

Text OpenFile::real_path() const {
  const Text link("/proc/self/fd/", std::size_t(descriptor_));
  char path[PATH_MAX] = {};
  system_call(SYS_readlinkat, AT_FDCWD, link.c_str(), &path, sizeof path - 1);
  return Text(path);
}

void Daemon::find_in(char** variables) {
  socket_name_.assign(value_in(variables, pmi_socket_variable));
  rank_.assign(value_in(variables, "PMI_RANK"));
}

void Daemon::warn(std::string_view topic, const Text& text) const {
  if (send(Text("plait_warning topic=", topic).view(), text.view())) return;
  const Text line("plait: ", text, "\n");
  system_call(SYS_write, STDERR_FILENO, line.c_str(), line.view().size());
}

void Daemon::tell_of_file(std::string_view path) const { send("plait_file", path); }

bool Daemon::send(std::string_view command, std::string_view text) const {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (socket_name_.empty() || socket_name_.view().size() >= sizeof address.sun_path) return false;
  char* end = address.sun_path + 1;  // the name is an abstract one
  for (const char letter : socket_name_.view()) *end++ = letter;

  const Text call("cmd=", command, " pmiid=", rank_, "\n", text);
  iovec bytes{const_cast<char*>(call.c_str()), call.view().size()};
  const msghdr message{.msg_iov = &bytes, .msg_iovlen = 1};
  const long socket = system_call(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (socket < 0) return false;
  const bool is_sent =
      system_call(SYS_connect, socket, &address, end - reinterpret_cast<char*>(&address)) == 0 &&
      system_call(SYS_sendmsg, socket, &message, MSG_NOSIGNAL) > 0;
  system_call(SYS_close, socket);
  return is_sent;
}

}  // namespace plait::audit
