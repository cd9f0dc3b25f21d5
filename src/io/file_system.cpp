#include "io/file_system.hpp"

#include <linux/magic.h>

#include <algorithm>
#include <array>

namespace plait::io {
namespace {

constexpr long zfs_magic = 0x2fc12fc1;
constexpr std::array<long, 8> local_types{
    EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC,
    zfs_magic,        TMPFS_MAGIC,     RAMFS_MAGIC,       OVERLAYFS_SUPER_MAGIC};

// Transfers go to the page cache, and are quickest from buffers that stay in the processor's own.
constexpr FileSystem local{
    .transfer_bytes = 256 << 10, .call_cost = 4 << 10, .short_read = 4 << 10, .short_write = 32 << 10};
constexpr FileSystem shared{.is_local = false,
                            .transfer_bytes = 4 << 20,
                            .call_cost = 64 << 10,
                            .short_read = 256 << 10,
                            .short_write = 1 << 20};

}  // namespace

FileSystem FileSystem::of(long type, Count block) {
  FileSystem made = std::ranges::count(local_types, type) != 0 ? local : shared;
  made.may_be_mapped = type == EXT4_SUPER_MAGIC || type == TMPFS_MAGIC;  // where that has been measured
  made.is_nfs = type == NFS_SUPER_MAGIC;
  // On Lustre a block is a stripe. There and on GPFS, two hosts that write to one block fight for its lock.
  if (!made.is_local && block > 0) made.transfer_bytes = (made.transfer_bytes + block - 1) / block * block;
  return made;
}

}  // namespace plait::io
