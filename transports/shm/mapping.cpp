#include "transports/shm/mapping.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/error.hpp"

namespace plait::shm {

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

Mapping::Mapping(const FileDescriptor& memory) {
  struct stat status {};
  checked(fstat(memory.get(), &status), "size up shared memory");
  void* start = mmap(nullptr, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, memory.get(), 0);
  if (start == MAP_FAILED) fail_with_errno("map shared memory");
  bytes_ = {static_cast<std::byte*>(start), std::size_t(status.st_size)};
}

Mapping::~Mapping() { munmap(bytes_.data(), bytes_.size()); }

}  // namespace plait::shm
