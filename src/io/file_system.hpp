#pragma once

#include "datatype/buffer.hpp"

namespace plait::io {

// How to use one kind of file system well.
struct FileSystem {
  // `type` is from statfs, and `block` is the file's preferred size of a transfer.
  static FileSystem of(long type, Count block);

  bool is_local = true;
  // Its clients write whole pages back, and so may undo what another host wrote to the same page.
  bool is_nfs = false;
  bool may_be_mapped = false;  // see mapped_write.hpp
  Count transfer_bytes = 0;    // a good size for one system call
  Count call_cost = 0;         // as many bytes move in the time that one more call takes
  // Shorter runs are worth an exchange between ranks.
  Count short_read = 0;
  Count short_write = 0;
};

}  // namespace plait::io
