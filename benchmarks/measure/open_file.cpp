#include "benchmarks/measure/open_file.hpp"

#include <exception>

#include "base/error.hpp"
#include "benchmarks/measure/refusal.hpp"

namespace plait::bench {
namespace {

// Unlike other errors, those of files do not end the job by default.
void require_file_call(int result, std::string_view action) {
  if (result != MPI_SUCCESS) fail("cannot {} the file: {}", action, mpi_error_text(result));
}

void require_whole_transfer(const MPI_Status& status, int expected) {
  int count = 0;
  MPI_Get_count(&status, MPI_BYTE, &count);
  if (count != expected) fail("wrong data: the status counts {} of {} bytes", count, expected);
}

}  // namespace

void OpenFile::require_support(const Team& team, const ScratchFile& file) {
  // A library without files has no error handler for them either, and may turn to the communicator's.
  const ReturningErrors returning(team.comm);
  MPI_File handle = MPI_FILE_NULL;
  const int result = MPI_File_open(team.comm, file.path(), MPI_MODE_RDWR, MPI_INFO_NULL, &handle);
  leave_out_if_refused(team, result, "open a file");
  require_file_call(MPI_File_close(&handle), "close");
}

OpenFile::OpenFile(const Team& team, const ScratchFile& file, int mode) : team_(team) {
  require_file_call(MPI_File_open(team_.comm, file.path(), mode, MPI_INFO_NULL, &handle_), "open");
}

OpenFile::~OpenFile() {
  // A rank that found a fault is alone on its way to MPI_Abort, and would wait here for ever.
  if (handle_ != MPI_FILE_NULL && std::uncaught_exceptions() == 0) MPI_File_close(&handle_);
}

void OpenFile::view_alternate_blocks(int count, int length) {
  MPI_Datatype blocks = MPI_DATATYPE_NULL;
  // With many ranks the stride is too long for the int of MPI_Type_vector.
  MPI_Type_create_hvector(count, length, MPI_Aint{length} * team_.size, MPI_BYTE, &blocks);
  MPI_Type_commit(&blocks);
  const MPI_Offset start = MPI_Offset{length} * team_.rank;
  require_file_call(MPI_File_set_view(handle_, start, MPI_BYTE, blocks, "native", MPI_INFO_NULL),
                    "set a view of");
  MPI_Type_free(&blocks);
}

void OpenFile::write(Access access, std::span<const std::byte> bytes) {
  const auto call = access == Access::collective ? MPI_File_write_at_all : MPI_File_write_at;
  const int count = static_cast<int>(bytes.size());
  MPI_Status status;
  require_file_call(call(handle_, 0, bytes.data(), count, MPI_BYTE, &status), "write");
  require_whole_transfer(status, count);
}

void OpenFile::read(Access access, std::span<std::byte> bytes) {
  const auto call = access == Access::collective ? MPI_File_read_at_all : MPI_File_read_at;
  const int count = static_cast<int>(bytes.size());
  MPI_Status status;
  require_file_call(call(handle_, 0, bytes.data(), count, MPI_BYTE, &status), "read");
  require_whole_transfer(status, count);
}

void OpenFile::close() { require_file_call(MPI_File_close(&handle_), "close"); }

}  // namespace plait::bench
