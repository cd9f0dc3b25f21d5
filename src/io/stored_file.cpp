#include "io/stored_file.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace plait::io {
namespace {

// Other libraries choose a driver by these. Plait asks the kernel.
constexpr std::array<std::string_view, 8> driver_prefixes{
    "ufs:", "nfs:", "lustre:", "gpfs:", "xfs:", "panfs:", "pvfs2:", "beegfs:"};

std::string_view without_prefix(std::string_view name) {
  for (const std::string_view prefix : driver_prefixes) {
    if (lower_case(name.substr(0, prefix.size())) == prefix) return name.substr(prefix.size());
  }
  return name;
}

struct Diagnosis {
  ErrorClass error_class;
  const char* remedy;
};

Diagnosis diagnose(int error) {
  switch (error) {
    case ENOENT:
      return {ErrorClass::no_such_file, "check the path, and that this host sees its folder"};
    case EEXIST:
      return {ErrorClass::file_exists, "remove it, or leave out MPI_MODE_EXCL"};
    case EACCES:
    case EPERM:
      return {ErrorClass::access, "check the permissions of the file and its folders"};
    case EROFS:
      return {ErrorClass::read_only, "write to another file system"};
    case ENOSPC:
      return {ErrorClass::no_space, "free some space, or write to another file system"};
    case EDQUOT:
      return {ErrorClass::quota, "remove some files, or ask for a larger quota"};
    case EFBIG:
      return {ErrorClass::io, "check `ulimit -f`, and the file system's largest size"};
    case ENAMETOOLONG:
    case ENOTDIR:
    case EISDIR:
    case ELOOP:
      return {ErrorClass::bad_file, "check the path"};
    case EBUSY:
    case ETXTBSY:
      return {ErrorClass::file_in_use, "wait until the other program is done with it"};
    case EMFILE:
      return {ErrorClass::io, "close some files, or raise the limit with `ulimit -n`"};
    case ENOMEM:
      return {ErrorClass::no_mem, "free some memory"};
    case EFAULT:
      return {ErrorClass::buffer, "check the buffer, the count and the datatype"};
    default:
      return {ErrorClass::io, "check the file system"};
  }
}

}  // namespace

StoredFile::StoredFile(SystemCalls& calls, std::string_view name, std::string_view host)
    : calls_(calls), path_(without_prefix(name)), host_(host) {}

StoredFile::~StoredFile() {
  if (fd_ >= 0) calls_.close(fd_);
}

void StoredFile::refuse(std::string_view verb, int error) const {
  const auto [error_class, remedy] = diagnose(error);
  fail(error_class, "cannot {} '{}' on {}: {}; {}", verb, path_, host_, errno_text(error), remedy);
}

template <class Step>
auto StoredFile::persist(std::string_view verb, const Step& step) const {
  while (true) {
    if (const auto result = step(); result >= 0) return result;
    if (errno != EINTR) refuse(verb, errno);
  }
}

// An NFS client remembers what a name stood for, even if that was nothing, until it sees that the folder has
// changed. If the folder is missing, the call that follows says so.
void StoredFile::forget_cached_name() const {
  struct statx folder {};
  calls_.statx(AT_FDCWD, std::filesystem::path(path_).parent_path().c_str(), STATX_MTIME, &folder);
}

void StoredFile::open(int flags, mode_t permissions) {
  forget_cached_name();
  const auto open_as = [&](int access) {
    return calls_.open(path_.c_str(), (flags & ~O_ACCMODE) | access | O_CLOEXEC, permissions);
  };
  fd_ = persist("open", [&] {
    if ((flags & O_ACCMODE) != O_WRONLY) return open_as(flags & O_ACCMODE);
    const int fd = open_as(O_RDWR);  // which a mapping needs
    return fd < 0 && errno == EACCES ? open_as(O_WRONLY) : fd;
  });
  struct statx file {};
  persist("open", [&] { return calls_.statx(fd_, "", STATX_TYPE | STATX_INO | STATX_BTIME, &file); });
  if (S_ISDIR(file.stx_mode)) refuse("open", EISDIR);
  struct statfs volume {};
  persist("open", [&] { return calls_.fstatfs(fd_, &volume); });
  system_ = FileSystem::of(volume.f_type, file.stx_blksize);
  system_.may_be_mapped &= S_ISREG(file.stx_mode);
  if (!S_ISREG(file.stx_mode)) return;
  identity_.inode = file.stx_ino;
  if ((file.stx_mask & STATX_BTIME) != 0)
    identity_.birth = file.stx_btime.tv_sec * 1'000'000'000 + file.stx_btime.tv_nsec;
}

void StoredFile::bypass_cache() {
  persist("turn on direct I/O for", [&] { return calls_.set_flags(fd_, O_DIRECT); });
}

// Linux frees the descriptor whatever close returns.
void StoredFile::close() {
  if (calls_.close(std::exchange(fd_, -1)) < 0 && errno != EINTR) refuse("finish writing", errno);
}

void StoredFile::remove() const {
  forget_cached_name();
  persist("delete", [&] { return calls_.unlink(path_.c_str()); });
}

void StoredFile::read(Count offset, std::span<std::byte> data, Count& moved) const {
  while (!data.empty()) {
    const ssize_t got = persist("read", [&] { return calls_.pread(fd_, data.data(), data.size(), offset); });
    if (got == 0) return;
    data = data.subspan(got);
    offset += got;
    moved += got;
  }
}

void StoredFile::write(Count offset, std::span<const std::byte> data, Count& moved) const {
  while (!data.empty()) {
    const ssize_t put =
        persist("write", [&] { return calls_.pwrite(fd_, data.data(), data.size(), offset); });
    if (put == 0) refuse("write", ENOSPC);
    data = data.subspan(put);
    offset += put;
    moved += put;
  }
}

StoredFile::Mapping StoredFile::map(Count offset, std::size_t bytes) const {
  void* start = calls_.mmap(fd_, bytes, offset);
  return {start != MAP_FAILED ? static_cast<std::byte*>(start) : nullptr, {calls_, bytes}};
}

void StoredFile::flush() const {
  if (identity_.inode == 0) return;  // a device such as /dev/null has nothing to flush, and refuses to
  persist("finish writing", [&] { return calls_.fsync(fd_); });
}

void StoredFile::forget_cached_data() const {
  if (!system_.is_nfs) return;
  size();
  calls_.posix_fadvise(fd_, POSIX_FADV_DONTNEED);
}

Count StoredFile::size() const {
  struct statx file {};
  persist("find the size of", [&] { return calls_.statx(fd_, "", STATX_SIZE | STATX_MTIME, &file); });
  return Count(file.stx_size);
}

void StoredFile::resize(Count size) const {
  persist("resize", [&] { return calls_.ftruncate(fd_, size); });
}

// Where the file system cannot, posix_fallocate would write single bytes, each a round trip on NFS.
void StoredFile::allocate(Count size) const {
  bool is_supported = true;
  const auto try_to_allocate = [&] {
    const int result = calls_.fallocate(fd_, size);
    is_supported = result == 0 || errno != EOPNOTSUPP;
    return is_supported ? result : 0;
  };
  if (size > 0) persist("make room for", try_to_allocate);
  if (!is_supported) allocate_by_writing(size);
}

// A hole reads as zeros, so a file that has some is written again with what it holds.
void StoredFile::allocate_by_writing(Count size) const {
  struct statx file {};
  persist("make room for", [&] { return calls_.statx(fd_, "", STATX_SIZE | STATX_BLOCKS, &file); });
  const auto old_size = Count(file.stx_size);
  std::vector<std::byte> part;
  for (Count at = file.stx_blocks * 512 < file.stx_size ? 0 : old_size; at < size;) {
    part.assign(std::min(size - at, system_.transfer_bytes), std::byte{0});
    if (Count got = 0; at < old_size) read(at, part, got);
    write(at, part, at);
  }
}

}  // namespace plait::io
