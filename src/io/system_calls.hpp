#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cstddef>
#include <span>

namespace plait::io {

// All that files ask of the kernel. Tests derive from it to cut transfers short and to inject errors.
class SystemCalls {
 public:
  virtual ~SystemCalls() = default;

  virtual int open(const char* path, int flags, mode_t permissions) {
    return ::open(path, flags, permissions);
  }
  virtual int close(int fd) { return ::close(fd); }
  virtual int unlink(const char* path) { return ::unlink(path); }
  virtual ssize_t pread(int fd, void* data, std::size_t bytes, off_t at) {
    return ::pread(fd, data, bytes, at);
  }
  virtual ssize_t pwrite(int fd, const void* data, std::size_t bytes, off_t at) {
    return ::pwrite(fd, data, bytes, at);
  }
  virtual void* mmap(int fd, std::size_t bytes, off_t at) {
    return ::mmap(nullptr, bytes, PROT_WRITE, MAP_SHARED, fd, at);
  }
  virtual int madvise(void* start, std::size_t bytes, int advice) { return ::madvise(start, bytes, advice); }
  virtual int mincore(void* page, unsigned char* is_cached) { return ::mincore(page, 1, is_cached); }
  virtual int munmap(void* start, std::size_t bytes) { return ::munmap(start, bytes); }
  // Has the kernel copy within this process.
  virtual ssize_t scatter(std::span<const iovec> to, std::span<const std::byte> from) {
    const iovec source{const_cast<std::byte*>(from.data()), from.size()};
    return ::process_vm_readv(::getpid(), to.data(), to.size(), &source, 1, 0);
  }
  virtual int fsync(int fd) { return ::fsync(fd); }
  virtual int ftruncate(int fd, off_t size) { return ::ftruncate(fd, size); }
  virtual int fallocate(int fd, off_t size) { return ::fallocate(fd, 0, 0, size); }
  virtual int posix_fadvise(int fd, int advice) { return ::posix_fadvise(fd, 0, 0, advice); }
  virtual int set_flags(int fd, int flags) { return ::fcntl(fd, F_SETFL, flags); }
  virtual int fstatfs(int fd, struct statfs* facts) { return ::fstatfs(fd, facts); }
  // It asks the server, if there is one, and not this host's cache. An empty path means `fd` itself.
  virtual int statx(int fd, const char* path, unsigned wanted, struct statx* facts) {
    return ::statx(fd, path, AT_EMPTY_PATH | AT_STATX_FORCE_SYNC, wanted, facts);
  }
};

}  // namespace plait::io
