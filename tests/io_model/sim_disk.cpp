#include "tests/io_model/sim_disk.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <stdexcept>

#include "datatype/layout.hpp"
#include "tests/sim/allocation_faults.hpp"

namespace plait::io {
namespace {

// Where the file seems to be mapped. Only `scatter` stores there.
const auto* const mapped_file = reinterpret_cast<const std::byte*>(std::uintptr_t{1} << 40);

std::size_t offset_of(const void* mapped) { return static_cast<const std::byte*>(mapped) - mapped_file; }

}  // namespace

int SimDisk::outcome(bool may_be_interrupted) {
  const bool is_interrupted = may_be_interrupted && is_capricious && random_() % 8 == 0;
  errno = is_interrupted ? EINTR : calls++ == failing_call ? failure : 0;
  return errno == 0 ? 0 : -1;
}

std::size_t SimDisk::shortened(std::size_t bytes) {
  return is_capricious && bytes > 0 && random_() % 4 == 0 ? 1 + random_() % bytes : bytes;
}

int SimDisk::open(const char* /*path*/, int /*flags*/, mode_t /*permissions*/) {
  if (outcome() < 0) return -1;
  ++open_descriptors;
  return 3;
}

int SimDisk::close(int /*fd*/) {
  --open_descriptors;
  return outcome(false);
}

ssize_t SimDisk::pread(int /*fd*/, void* data, std::size_t bytes, off_t at) {
  if (during_transfer) during_transfer();
  if (outcome() < 0) return -1;
  ++reads;
  if (at >= std::ssize(contents)) return 0;
  bytes = shortened(std::min(bytes, contents.size() - at));
  std::memcpy(data, &contents[at], bytes);
  return ssize_t(bytes);
}

ssize_t SimDisk::pwrite(int /*fd*/, const void* data, std::size_t bytes, off_t at) {
  if (during_transfer) during_transfer();
  if (outcome() < 0) {
    if (errno != EINTR) bytes_of_failed_write = bytes;
    return -1;
  }
  const sim::RunningAs disk(sim::RunningAs::nobody);
  ++writes;
  bytes = shortened(bytes);
  contents.resize(std::max(contents.size(), at + bytes));
  std::memcpy(&contents[at], data, bytes);
  return ssize_t(bytes);
}

void* SimDisk::mmap(int /*fd*/, std::size_t /*bytes*/, off_t at) {
  if (at % 4096 != 0) throw std::logic_error("a mapping begins inside a page");
  return is_capricious && random_() % 8 == 0 ? MAP_FAILED : Layout::displaced(mapped_file, at);
}

int SimDisk::mincore(void* page, unsigned char* is_cached) {
  *is_cached = has_pages_cached && offset_of(page) < contents.size() ? 1 : 0;
  return 0;
}

ssize_t SimDisk::scatter(std::span<const iovec> to, std::span<const std::byte> from) {
  ++scatters;
  const std::size_t bytes = shortened(from.size());
  from = from.first(bytes);
  for (const auto [start, length] : to) {
    const std::size_t part = std::min(length, from.size());
    if (offset_of(start) + part > contents.size())
      throw std::logic_error("a store lies past the end of the file");
    std::memcpy(contents.data() + offset_of(start), from.data(), part);
    from = from.subspan(part);
  }
  return ssize_t(bytes);
}

int SimDisk::ftruncate(int /*fd*/, off_t size) {
  if (outcome() < 0) return -1;
  const sim::RunningAs disk(sim::RunningAs::nobody);
  contents.resize(size);
  return 0;
}

// As NFS 3.
int SimDisk::fallocate(int /*fd*/, off_t /*size*/) {
  errno = EOPNOTSUPP;
  return -1;
}

int SimDisk::set_flags(int /*fd*/, int flags) {
  if (outcome() < 0) return -1;
  direct_descriptors += (flags & O_DIRECT) != 0 ? 1 : 0;
  return 0;
}

int SimDisk::fstatfs(int /*fd*/, struct statfs* facts) {
  facts->f_type = type;
  return outcome();
}

int SimDisk::statx(int fd, const char* /*path*/, unsigned /*wanted*/, struct statx* facts) {
  if (fd == AT_FDCWD) return 0;
  facts->stx_mode = S_IFREG;
  facts->stx_ino = 1;
  facts->stx_blksize = 4096;
  facts->stx_blocks = has_holes ? 0 : contents.size() / 512 + 1;
  facts->stx_size = contents.size();
  return outcome();
}

int SimDisk::unlink(const char* /*path*/) { return outcome(); }
int SimDisk::madvise(void* /*start*/, std::size_t /*bytes*/, int /*advice*/) { return 0; }
int SimDisk::munmap(void* /*start*/, std::size_t /*bytes*/) { return 0; }
int SimDisk::fsync(int /*fd*/) { return outcome(); }
int SimDisk::posix_fadvise(int /*fd*/, int /*advice*/) { return 0; }

}  // namespace plait::io
