// Bytes with a descriptor attached, over a Unix socket.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <span>
#include <string_view>

#include "base/file_descriptor.hpp"

namespace plait {

// As send(2), but raises no signal. A negative `descriptor` is none.
ssize_t send_with_descriptor(int socket, std::span<const std::byte> bytes, int descriptor);

struct Delivery {
  ssize_t size = 0;  // as from recv(2), with errno set if it is negative
  FileDescriptor descriptor;
  bool descriptor_dropped = false;  // one was attached, but this process has no room for it
};

// Never waits. With MSG_PEEK among the `flags`, the bytes and their descriptor also stay in the socket.
Delivery receive_with_descriptor(int socket, std::span<std::byte> room, int flags = 0);

// Throws the Shortage that a dropped descriptor stands for.
[[noreturn]] void fail_for_dropped_descriptor(std::string_view action);

}  // namespace plait
