// Preloaded into plait-bench, this plays a faulty library, which changes or mislays what it delivers.

#include <mpi.h>

int MPI_Recv(void* buffer, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
             MPI_Status* status) {
  const int result = PMPI_Recv(buffer, count, type, source, tag, comm, status);
  if (count > 0) ((char*)buffer)[count - 1] ^= 1;
  return result;
}

int MPI_Irecv(void* buffer, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
              MPI_Request* request) {
  static char elsewhere[1024];
  return PMPI_Irecv(count <= (int)sizeof elsewhere ? elsewhere : buffer, count, type, source, tag, comm,
                    request);
}

int MPI_Allreduce(const void* out, void* in, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  const int result = PMPI_Allreduce(out, in, count, type, op, comm);
  if (type == MPI_FLOAT) ((float*)in)[count - 1] += 1;
  return result;
}

int MPI_Put(const void* out, int count, MPI_Datatype type, int target, MPI_Aint place, int target_count,
            MPI_Datatype target_type, MPI_Win window) {
  return PMPI_Put(out, count - 1, type, target, place, target_count - 1, target_type, window);
}

int MPI_Get(void* in, int count, MPI_Datatype type, int target, MPI_Aint place, int target_count,
            MPI_Datatype target_type, MPI_Win window) {
  return PMPI_Get(in, count - 1, type, target, place, target_count - 1, target_type, window);
}

int MPI_Accumulate(const void* out, int count, MPI_Datatype type, int target, MPI_Aint place,
                   int target_count, MPI_Datatype target_type, MPI_Op op, MPI_Win window) {
  return PMPI_Accumulate(out, count - 1, type, target, place, target_count - 1, target_type, op, window);
}

int MPI_Fetch_and_op(const void* out, void* in, MPI_Datatype type, int target, MPI_Aint place, MPI_Op op,
                     MPI_Win window) {
  return PMPI_Fetch_and_op(out, in, type, target, place, op == MPI_SUM ? MPI_NO_OP : op, window);
}

// The last byte is not moved, but the status counts it.
static int claim_whole_transfer(int result, MPI_Status* status, MPI_Datatype type, int count) {
  MPI_Status_set_elements(status, type, count);
  return result;
}

int MPI_File_write_at_all(MPI_File file, MPI_Offset place, const void* out, int count, MPI_Datatype type,
                          MPI_Status* status) {
  const int result = PMPI_File_write_at_all(file, place, out, count - 1, type, status);
  return claim_whole_transfer(result, status, type, count);
}

int MPI_File_read_at_all(MPI_File file, MPI_Offset place, void* in, int count, MPI_Datatype type,
                         MPI_Status* status) {
  const int result = PMPI_File_read_at_all(file, place, in, count - 1, type, status);
  return claim_whole_transfer(result, status, type, count);
}

int MPI_File_write_at(MPI_File file, MPI_Offset place, const void* out, int count, MPI_Datatype type,
                      MPI_Status* status) {
  return PMPI_File_write_at(file, place, out, count - 1, type, status);
}

int MPI_File_read_at(MPI_File file, MPI_Offset place, void* in, int count, MPI_Datatype type,
                     MPI_Status* status) {
  const int result = PMPI_File_read_at(file, place, in, count, type, status);
  ((char*)in)[count / 2] ^= 1;
  return result;
}
