#include "tests/transports/scarcity/scarcity.hpp"

#include <ifaddrs.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <cerrno>
#include <new>
#include <system_error>

namespace plait {
namespace {

thread_local Scarcity* in_force = nullptr;

bool is_refused(std::string_view call, int error) {
  if (in_force == nullptr || !in_force->refuses || !in_force->refuses(call)) return false;
  errno = error;
  return true;
}

}  // namespace

Scarcity::Scarcity() { in_force = this; }
Scarcity::~Scarcity() { in_force = nullptr; }

void fail_if_thread_is_refused() {
  if (is_refused("thread", EAGAIN)) throw std::system_error(EAGAIN, std::generic_category());
}

#define WRAP(Result, name, parameters) \
  Result __real_##name parameters;     \
  Result __wrap_##name parameters

extern "C" {

WRAP(int, socket, (int family, int type, int protocol)) {
  return is_refused("socket", EMFILE) ? -1 : __real_socket(family, type, protocol);
}

WRAP(int, accept4, (int listener, sockaddr* address, socklen_t* size, int flags)) {
  return is_refused("accept4", EMFILE) ? -1 : __real_accept4(listener, address, size, flags);
}

WRAP(int, listen, (int socket, int backlog)) {
  return __real_listen(socket, in_force != nullptr && in_force->backlog != 0 ? in_force->backlog : backlog);
}

// With no room for control data, the kernel drops a descriptor as it does in a full table.
WRAP(ssize_t, recvmsg, (int socket, msghdr* message, int flags)) {
  msghdr look{};
  const bool brings_descriptor =
      __real_recvmsg(socket, &look, MSG_PEEK | MSG_DONTWAIT) >= 0 && (look.msg_flags & MSG_CTRUNC) != 0;
  if (brings_descriptor && is_refused("descriptor", 0)) message->msg_controllen = 0;
  return __real_recvmsg(socket, message, flags);
}

WRAP(int, epoll_create1, (int flags)) {
  return is_refused("epoll_create1", EMFILE) ? -1 : __real_epoll_create1(flags);
}

WRAP(int, epoll_ctl, (int set, int change, int descriptor, epoll_event* event)) {
  if (change == EPOLL_CTL_ADD && is_refused("epoll_ctl", ENOSPC)) return -1;
  return __real_epoll_ctl(set, change, descriptor, event);
}

WRAP(int, memfd_create, (const char* name, unsigned flags)) {
  return is_refused("memfd_create", ENFILE) ? -1 : __real_memfd_create(name, flags);
}

WRAP(void*, mmap, (void* address, size_t size, int access, int flags, int file, off_t offset)) {
  return is_refused("mmap", ENOMEM) ? MAP_FAILED : __real_mmap(address, size, access, flags, file, offset);
}

WRAP(int, timerfd_create, (int clock, int flags)) {
  return is_refused("timerfd_create", EMFILE) ? -1 : __real_timerfd_create(clock, flags);
}

WRAP(int, eventfd, (unsigned count, int flags)) {
  return is_refused("eventfd", EMFILE) ? -1 : __real_eventfd(count, flags);
}

WRAP(int, getifaddrs, (ifaddrs * *first)) {
  return is_refused("getifaddrs", EMFILE) ? -1 : __real_getifaddrs(first);
}

// operator new
WRAP(void*, _Znwm, (std::size_t size)) {
  if (in_force != nullptr && in_force->refuses_allocation && in_force->refuses_allocation())
    throw std::bad_alloc();
  return __real__Znwm(size);
}
}

}  // namespace plait
