#include "base/host_memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <array>
#include <cstdio>

#include "base/error.hpp"
#include "base/memory_file.hpp"

namespace plait {

HostMemory::HostMemory(std::size_t size) {
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) fail_with_errno("map memory for the ranks of this host");
  bytes_ = {static_cast<std::byte*>(start), size};
  try {
    FileDescriptor memory = make_memory(size);
    struct stat status {};
    if (fstat(memory.get(), &status) != 0 || !map(memory)) return;
    locator_ = {getpid(), memory.get(), status.st_ino};
    memory_ = std::move(memory);
  } catch (const std::exception&) {
    return;  // the private memory serves
  }
}

HostMemory::~HostMemory() { munmap(bytes_.data(), bytes_.size()); }

bool HostMemory::join(const Locator& first_rank) noexcept {
  if (first_rank.descriptor < 0) return false;
  if (first_rank.inode == locator_.inode) return true;
  memory_.reset();
  std::array<char, 48> path{};
  std::snprintf(path.data(), path.size(), "/proc/%d/fd/%d", int(first_rank.process),
                int(first_rank.descriptor));
  // In another process namespace the number names a stranger, whose file must not even be opened.
  struct stat status {};
  if (stat(path.data(), &status) != 0 || status.st_ino != first_rank.inode || status.st_nlink != 0 ||
      std::size_t(status.st_size) != bytes_.size())
    return false;
  const FileDescriptor memory(open(path.data(), O_RDWR | O_CLOEXEC));
  return memory && map(memory);
}

bool HostMemory::map(const FileDescriptor& memory) noexcept {
  return mmap(bytes_.data(), bytes_.size(), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, memory.get(),
              0) != MAP_FAILED;
}

}  // namespace plait
