#pragma once

#include <string_view>

#include "base/file_descriptor.hpp"

namespace plait::shm {

// The one datagram socket on which a rank sleeps, and from which it wakes any neighbour. A datagram is empty,
// so a stranger's does no more than end a sleep.
class WakeSocket {
 public:
  explicit WakeSocket(std::string_view own_address);

  int descriptor() const { return socket_.get(); }
  // False if that rank has gone.
  bool wake(std::string_view address) const;
  // The same question, without waking it.
  static bool is_there(std::string_view address);
  // Returns whether a datagram had come.
  bool drain() const noexcept;

 private:
  FileDescriptor socket_;
};

}  // namespace plait::shm
