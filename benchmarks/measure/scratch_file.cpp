#include "benchmarks/measure/scratch_file.hpp"

#include <fcntl.h>

#include <climits>
#include <exception>

#include "base/error.hpp"
#include "base/file_descriptor.hpp"

namespace plait::bench {
namespace {

std::string make_file_on_first_rank(const Context& context) {
  std::string path = context.team.rank == 0 ? make_unique_file(context.options.folder) : "";
  path.resize(PATH_MAX);
  MPI_Bcast(path.data(), PATH_MAX, MPI_CHAR, 0, context.team.comm);
  path.resize(path.find('\0'));
  return path;
}

// Each use opens the file anew: on NFS only that shows what other hosts have written.
FileDescriptor open_at(const char* path, int mode, std::size_t offset) {
  FileDescriptor file(checked(open(path, mode | O_CLOEXEC), fmt::format("open {}", path)));
  checked(lseek(file.get(), static_cast<off_t>(offset), SEEK_SET), fmt::format("seek in {}", path));
  return file;
}

}  // namespace

ScratchFile::ScratchFile(const Context& context)
    : team_(context.team), file_(make_file_on_first_rank(context)) {
  require_on_all_ranks();
}

ScratchFile::~ScratchFile() {
  // Others may still use the file. But a rank that found a fault is alone on its way to MPI_Abort.
  if (std::uncaught_exceptions() == 0) MPI_Barrier(team_.comm);
}

// Rank 0 complains while the others wait, since only it is sure to be able to remove the file.
void ScratchFile::require_on_all_ranks() const {
  const int own = access(path(), R_OK | W_OK) == 0 ? team_.size : team_.rank;
  int first_without = team_.size;
  MPI_Reduce(&own, &first_without, 1, MPI_INT, MPI_MIN, 0, team_.comm);
  if (team_.rank == 0 && first_without < team_.size) {
    fail("rank {} cannot use {}; name a folder that all hosts share with --folder", first_without, path());
  }
  MPI_Barrier(team_.comm);
}

void ScratchFile::write_own_slice(std::span<const std::byte> slice) const {
  FileDescriptor file = open_at(path(), O_WRONLY, team_.rank * slice.size());
  const std::string_view bytes(reinterpret_cast<const char*>(slice.data()), slice.size());
  if (!write_all(file.get(), bytes) || close(file.release()) != 0)
    fail_with_errno(fmt::format("write {}", path()));
  MPI_Barrier(team_.comm);
}

void ScratchFile::read_own_slice(std::span<std::byte> slice) const {
  MPI_Barrier(team_.comm);  // every writer has closed the file
  const FileDescriptor file = open_at(path(), O_RDONLY, team_.rank * slice.size());
  while (!slice.empty()) {
    const ssize_t count =
        checked(read(file.get(), slice.data(), slice.size()), fmt::format("read {}", path()));
    if (count == 0) fail("wrong data: the file has become shorter");
    slice = slice.subspan(count);
  }
  MPI_Barrier(team_.comm);  // a rank that finds wrong data removes the file
}

}  // namespace plait::bench
