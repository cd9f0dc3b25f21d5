#include "base/memory_file.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include "base/error.hpp"

namespace plait {

std::size_t largest_memory() {
  rlimit file_size{};
  getrlimit(RLIMIT_FSIZE, &file_size);
  return file_size.rlim_cur;
}

FileDescriptor make_memory(std::size_t size) {
  // Past this limit the kernel would answer with a fatal signal.
  if (size > largest_memory()) fail("{} KiB of shared memory are more than `ulimit -f` allows", size >> 10);
  FileDescriptor memory(checked(memfd_create("plait", MFD_CLOEXEC), "make shared memory"));
  checked(ftruncate(memory.get(), off_t(size)), "size shared memory");
  return memory;
}

}  // namespace plait
