#include "transports/shm/mapping.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include "base/error.hpp"

namespace plait::shm {

Mapping::Mapping(const FileDescriptor& memory) {
  struct stat status {};
  checked(fstat(memory.get(), &status), "size up shared memory");
  void* start = mmap(nullptr, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, memory.get(), 0);
  if (start == MAP_FAILED) fail_with_errno("map shared memory");
  bytes_ = {static_cast<std::byte*>(start), std::size_t(status.st_size)};
}

Mapping::~Mapping() { munmap(bytes_.data(), bytes_.size()); }

}  // namespace plait::shm
