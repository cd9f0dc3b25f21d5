/* The MPI functions that exist but fail with MPI_ERR_UNSUPPORTED_OPERATION, each as
 * PLAIT_MPI_UNSUPPORTED(name, communicator whose error handler is called, (parameters)).
 * Whoever includes this list defines that macro. */
/* clang-format off */

/* One-sided communication */
PLAIT_MPI_UNSUPPORTED(Accumulate, MPI_COMM_NULL, (const void* origin_addr, int origin_count,
    MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp, int target_count,
    MPI_Datatype target_datatype, MPI_Op op, MPI_Win win))
PLAIT_MPI_UNSUPPORTED(Accumulate_c, MPI_COMM_NULL, (const void* origin_addr, MPI_Count origin_count,
    MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp, MPI_Count target_count,
    MPI_Datatype target_datatype, MPI_Op op, MPI_Win win))
PLAIT_MPI_UNSUPPORTED(Compare_and_swap, MPI_COMM_NULL, (const void* origin_addr, const void* compare_addr,
    void* result_addr, MPI_Datatype datatype, int target_rank, MPI_Aint target_disp, MPI_Win win))
PLAIT_MPI_UNSUPPORTED(Fetch_and_op, MPI_COMM_NULL, (const void* origin_addr, void* result_addr,
    MPI_Datatype datatype, int target_rank, MPI_Aint target_disp, MPI_Op op, MPI_Win win))
PLAIT_MPI_UNSUPPORTED(Get, MPI_COMM_NULL, (void* origin_addr, int origin_count, MPI_Datatype origin_datatype,
    int target_rank, MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Win win))
PLAIT_MPI_UNSUPPORTED(Get_c, MPI_COMM_NULL, (void* origin_addr, MPI_Count origin_count,
    MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp, MPI_Count target_count,
    MPI_Datatype target_datatype, MPI_Win win))
PLAIT_MPI_UNSUPPORTED(Get_accumulate, MPI_COMM_NULL, (const void* origin_addr, int origin_count,
    MPI_Datatype origin_datatype, void* result_addr, int result_count, MPI_Datatype result_datatype,
    int target_rank, MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Op op,
    MPI_Win win))
PLAIT_MPI_UNSUPPORTED(Get_accumulate_c, MPI_COMM_NULL, (const void* origin_addr, MPI_Count origin_count,
    MPI_Datatype origin_datatype, void* result_addr, MPI_Count result_count, MPI_Datatype result_datatype,
    int target_rank, MPI_Aint target_disp, MPI_Count target_count, MPI_Datatype target_datatype, MPI_Op op,
    MPI_Win win))
PLAIT_MPI_UNSUPPORTED(Put, MPI_COMM_NULL, (const void* origin_addr, int origin_count,
    MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp, int target_count,
    MPI_Datatype target_datatype, MPI_Win win))
PLAIT_MPI_UNSUPPORTED(Put_c, MPI_COMM_NULL, (const void* origin_addr, MPI_Count origin_count,
    MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp, MPI_Count target_count,
    MPI_Datatype target_datatype, MPI_Win win))
PLAIT_MPI_UNSUPPORTED(Raccumulate, MPI_COMM_NULL, (const void* origin_addr, int origin_count,
    MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp, int target_count,
    MPI_Datatype target_datatype, MPI_Op op, MPI_Win win, MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(Raccumulate_c, MPI_COMM_NULL, (const void* origin_addr, MPI_Count origin_count,
    MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp, MPI_Count target_count,
    MPI_Datatype target_datatype, MPI_Op op, MPI_Win win, MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(Rget, MPI_COMM_NULL, (void* origin_addr, int origin_count, MPI_Datatype origin_datatype,
    int target_rank, MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Win win,
    MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(Rget_c, MPI_COMM_NULL, (void* origin_addr, MPI_Count origin_count,
    MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp, MPI_Count target_count,
    MPI_Datatype target_datatype, MPI_Win win, MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(Rget_accumulate, MPI_COMM_NULL, (const void* origin_addr, int origin_count,
    MPI_Datatype origin_datatype, void* result_addr, int result_count, MPI_Datatype result_datatype,
    int target_rank, MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Op op,
    MPI_Win win, MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(Rget_accumulate_c, MPI_COMM_NULL, (const void* origin_addr, MPI_Count origin_count,
    MPI_Datatype origin_datatype, void* result_addr, MPI_Count result_count, MPI_Datatype result_datatype,
    int target_rank, MPI_Aint target_disp, MPI_Count target_count, MPI_Datatype target_datatype, MPI_Op op,
    MPI_Win win, MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(Rput, MPI_COMM_NULL, (const void* origin_addr, int origin_count,
    MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp, int target_count,
    MPI_Datatype target_datatype, MPI_Win win, MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(Rput_c, MPI_COMM_NULL, (const void* origin_addr, MPI_Count origin_count,
    MPI_Datatype origin_datatype, int target_rank, MPI_Aint target_disp, MPI_Count target_count,
    MPI_Datatype target_datatype, MPI_Win win, MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(Win_allocate, comm, (MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm,
    void* baseptr, MPI_Win* win))
PLAIT_MPI_UNSUPPORTED(Win_allocate_c, comm, (MPI_Aint size, MPI_Aint disp_unit, MPI_Info info, MPI_Comm comm,
    void* baseptr, MPI_Win* win))
PLAIT_MPI_UNSUPPORTED(Win_allocate_shared, comm, (MPI_Aint size, int disp_unit, MPI_Info info, MPI_Comm comm,
    void* baseptr, MPI_Win* win))
PLAIT_MPI_UNSUPPORTED(Win_allocate_shared_c, comm, (MPI_Aint size, MPI_Aint disp_unit, MPI_Info info,
    MPI_Comm comm, void* baseptr, MPI_Win* win))
PLAIT_MPI_UNSUPPORTED(Win_attach, MPI_COMM_NULL, (MPI_Win win, void* base, MPI_Aint size))
PLAIT_MPI_UNSUPPORTED(Win_call_errhandler, MPI_COMM_NULL, (MPI_Win win, int errorcode))
PLAIT_MPI_UNSUPPORTED(Win_complete, MPI_COMM_NULL, (MPI_Win win))
PLAIT_MPI_UNSUPPORTED(Win_create, comm, (void* base, MPI_Aint size, int disp_unit, MPI_Info info,
    MPI_Comm comm, MPI_Win* win))
PLAIT_MPI_UNSUPPORTED(Win_create_c, comm, (void* base, MPI_Aint size, MPI_Aint disp_unit, MPI_Info info,
    MPI_Comm comm, MPI_Win* win))
PLAIT_MPI_UNSUPPORTED(Win_create_dynamic, comm, (MPI_Info info, MPI_Comm comm, MPI_Win* win))
PLAIT_MPI_UNSUPPORTED(Win_create_errhandler, MPI_COMM_NULL, (MPI_Win_errhandler_function* win_errhandler_fn,
    MPI_Errhandler* errhandler))
PLAIT_MPI_UNSUPPORTED(Win_create_keyval, MPI_COMM_NULL, (MPI_Win_copy_attr_function* win_copy_attr_fn,
    MPI_Win_delete_attr_function* win_delete_attr_fn, int* win_keyval, void* extra_state))
PLAIT_MPI_UNSUPPORTED(Win_delete_attr, MPI_COMM_NULL, (MPI_Win win, int win_keyval))
PLAIT_MPI_UNSUPPORTED(Win_detach, MPI_COMM_NULL, (MPI_Win win, const void* base))
PLAIT_MPI_UNSUPPORTED(Win_fence, MPI_COMM_NULL, (int assert, MPI_Win win))
PLAIT_MPI_UNSUPPORTED(Win_flush, MPI_COMM_NULL, (int rank, MPI_Win win))
PLAIT_MPI_UNSUPPORTED(Win_flush_all, MPI_COMM_NULL, (MPI_Win win))
PLAIT_MPI_UNSUPPORTED(Win_flush_local, MPI_COMM_NULL, (int rank, MPI_Win win))
PLAIT_MPI_UNSUPPORTED(Win_flush_local_all, MPI_COMM_NULL, (MPI_Win win))
PLAIT_MPI_UNSUPPORTED(Win_free, MPI_COMM_NULL, (MPI_Win* win))
PLAIT_MPI_UNSUPPORTED(Win_free_keyval, MPI_COMM_NULL, (int* win_keyval))
PLAIT_MPI_UNSUPPORTED(Win_get_attr, MPI_COMM_NULL, (MPI_Win win, int win_keyval, void* attribute_val,
    int* flag))
PLAIT_MPI_UNSUPPORTED(Win_get_errhandler, MPI_COMM_NULL, (MPI_Win win, MPI_Errhandler* errhandler))
PLAIT_MPI_UNSUPPORTED(Win_get_group, MPI_COMM_NULL, (MPI_Win win, MPI_Group* group))
PLAIT_MPI_UNSUPPORTED(Win_get_info, MPI_COMM_NULL, (MPI_Win win, MPI_Info* info_used))
PLAIT_MPI_UNSUPPORTED(Win_get_name, MPI_COMM_NULL, (MPI_Win win, char* win_name, int* resultlen))
PLAIT_MPI_UNSUPPORTED(Win_lock, MPI_COMM_NULL, (int lock_type, int rank, int assert, MPI_Win win))
PLAIT_MPI_UNSUPPORTED(Win_lock_all, MPI_COMM_NULL, (int assert, MPI_Win win))
PLAIT_MPI_UNSUPPORTED(Win_post, MPI_COMM_NULL, (MPI_Group group, int assert, MPI_Win win))
PLAIT_MPI_UNSUPPORTED(Win_set_attr, MPI_COMM_NULL, (MPI_Win win, int win_keyval, void* attribute_val))
PLAIT_MPI_UNSUPPORTED(Win_set_errhandler, MPI_COMM_NULL, (MPI_Win win, MPI_Errhandler errhandler))
PLAIT_MPI_UNSUPPORTED(Win_set_info, MPI_COMM_NULL, (MPI_Win win, MPI_Info info))
PLAIT_MPI_UNSUPPORTED(Win_set_name, MPI_COMM_NULL, (MPI_Win win, const char* win_name))
PLAIT_MPI_UNSUPPORTED(Win_shared_query, MPI_COMM_NULL, (MPI_Win win, int rank, MPI_Aint* size, int* disp_unit,
    void* baseptr))
PLAIT_MPI_UNSUPPORTED(Win_shared_query_c, MPI_COMM_NULL, (MPI_Win win, int rank, MPI_Aint* size,
    MPI_Aint* disp_unit, void* baseptr))
PLAIT_MPI_UNSUPPORTED(Win_start, MPI_COMM_NULL, (MPI_Group group, int assert, MPI_Win win))
PLAIT_MPI_UNSUPPORTED(Win_sync, MPI_COMM_NULL, (MPI_Win win))
PLAIT_MPI_UNSUPPORTED(Win_test, MPI_COMM_NULL, (MPI_Win win, int* flag))
PLAIT_MPI_UNSUPPORTED(Win_unlock, MPI_COMM_NULL, (int rank, MPI_Win win))
PLAIT_MPI_UNSUPPORTED(Win_unlock_all, MPI_COMM_NULL, (MPI_Win win))
PLAIT_MPI_UNSUPPORTED(Win_wait, MPI_COMM_NULL, (MPI_Win win))

/* Parallel I/O */
PLAIT_MPI_UNSUPPORTED(File_call_errhandler, MPI_COMM_NULL, (MPI_File fh, int errorcode))
PLAIT_MPI_UNSUPPORTED(File_close, MPI_COMM_NULL, (MPI_File* fh))
PLAIT_MPI_UNSUPPORTED(File_create_errhandler, MPI_COMM_NULL,
    (MPI_File_errhandler_function* file_errhandler_fn, MPI_Errhandler* errhandler))
PLAIT_MPI_UNSUPPORTED(File_delete, MPI_COMM_NULL, (const char* filename, MPI_Info info))
PLAIT_MPI_UNSUPPORTED(File_get_amode, MPI_COMM_NULL, (MPI_File fh, int* amode))
PLAIT_MPI_UNSUPPORTED(File_get_atomicity, MPI_COMM_NULL, (MPI_File fh, int* flag))
PLAIT_MPI_UNSUPPORTED(File_get_byte_offset, MPI_COMM_NULL, (MPI_File fh, MPI_Offset offset, MPI_Offset* disp))
PLAIT_MPI_UNSUPPORTED(File_get_errhandler, MPI_COMM_NULL, (MPI_File file, MPI_Errhandler* errhandler))
PLAIT_MPI_UNSUPPORTED(File_get_group, MPI_COMM_NULL, (MPI_File fh, MPI_Group* group))
PLAIT_MPI_UNSUPPORTED(File_get_info, MPI_COMM_NULL, (MPI_File fh, MPI_Info* info_used))
PLAIT_MPI_UNSUPPORTED(File_get_position, MPI_COMM_NULL, (MPI_File fh, MPI_Offset* offset))
PLAIT_MPI_UNSUPPORTED(File_get_position_shared, MPI_COMM_NULL, (MPI_File fh, MPI_Offset* offset))
PLAIT_MPI_UNSUPPORTED(File_get_size, MPI_COMM_NULL, (MPI_File fh, MPI_Offset* size))
PLAIT_MPI_UNSUPPORTED(File_get_type_extent, MPI_COMM_NULL, (MPI_File fh, MPI_Datatype datatype,
    MPI_Aint* extent))
PLAIT_MPI_UNSUPPORTED(File_get_type_extent_c, MPI_COMM_NULL, (MPI_File fh, MPI_Datatype datatype,
    MPI_Count* extent))
PLAIT_MPI_UNSUPPORTED(File_get_view, MPI_COMM_NULL, (MPI_File fh, MPI_Offset* disp, MPI_Datatype* etype,
    MPI_Datatype* filetype, char* datarep))
PLAIT_MPI_UNSUPPORTED(File_iread, MPI_COMM_NULL, (MPI_File fh, void* buf, int count, MPI_Datatype datatype,
    MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(File_iread_c, MPI_COMM_NULL, (MPI_File fh, void* buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(File_iread_all, MPI_COMM_NULL, (MPI_File fh, void* buf, int count,
    MPI_Datatype datatype, MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(File_iread_all_c, MPI_COMM_NULL, (MPI_File fh, void* buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(File_iread_at, MPI_COMM_NULL, (MPI_File fh, MPI_Offset offset, void* buf, int count,
    MPI_Datatype datatype, MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(File_iread_at_c, MPI_COMM_NULL, (MPI_File fh, MPI_Offset offset, void* buf,
    MPI_Count count, MPI_Datatype datatype, MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(File_iread_at_all, MPI_COMM_NULL, (MPI_File fh, MPI_Offset offset, void* buf, int count,
    MPI_Datatype datatype, MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(File_iread_at_all_c, MPI_COMM_NULL, (MPI_File fh, MPI_Offset offset, void* buf,
    MPI_Count count, MPI_Datatype datatype, MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(File_iread_shared, MPI_COMM_NULL, (MPI_File fh, void* buf, int count,
    MPI_Datatype datatype, MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(File_iread_shared_c, MPI_COMM_NULL, (MPI_File fh, void* buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(File_iwrite, MPI_COMM_NULL, (MPI_File fh, const void* buf, int count,
    MPI_Datatype datatype, MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(File_iwrite_c, MPI_COMM_NULL, (MPI_File fh, const void* buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(File_iwrite_all, MPI_COMM_NULL, (MPI_File fh, const void* buf, int count,
    MPI_Datatype datatype, MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(File_iwrite_all_c, MPI_COMM_NULL, (MPI_File fh, const void* buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(File_iwrite_at, MPI_COMM_NULL, (MPI_File fh, MPI_Offset offset, const void* buf,
    int count, MPI_Datatype datatype, MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(File_iwrite_at_c, MPI_COMM_NULL, (MPI_File fh, MPI_Offset offset, const void* buf,
    MPI_Count count, MPI_Datatype datatype, MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(File_iwrite_at_all, MPI_COMM_NULL, (MPI_File fh, MPI_Offset offset, const void* buf,
    int count, MPI_Datatype datatype, MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(File_iwrite_at_all_c, MPI_COMM_NULL, (MPI_File fh, MPI_Offset offset, const void* buf,
    MPI_Count count, MPI_Datatype datatype, MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(File_iwrite_shared, MPI_COMM_NULL, (MPI_File fh, const void* buf, int count,
    MPI_Datatype datatype, MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(File_iwrite_shared_c, MPI_COMM_NULL, (MPI_File fh, const void* buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(File_open, comm, (MPI_Comm comm, const char* filename, int amode, MPI_Info info,
    MPI_File* fh))
PLAIT_MPI_UNSUPPORTED(File_preallocate, MPI_COMM_NULL, (MPI_File fh, MPI_Offset size))
PLAIT_MPI_UNSUPPORTED(File_read, MPI_COMM_NULL, (MPI_File fh, void* buf, int count, MPI_Datatype datatype,
    MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_read_c, MPI_COMM_NULL, (MPI_File fh, void* buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_read_all, MPI_COMM_NULL, (MPI_File fh, void* buf, int count, MPI_Datatype datatype,
    MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_read_all_c, MPI_COMM_NULL, (MPI_File fh, void* buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_read_all_begin, MPI_COMM_NULL, (MPI_File fh, void* buf, int count,
    MPI_Datatype datatype))
PLAIT_MPI_UNSUPPORTED(File_read_all_begin_c, MPI_COMM_NULL, (MPI_File fh, void* buf, MPI_Count count,
    MPI_Datatype datatype))
PLAIT_MPI_UNSUPPORTED(File_read_all_end, MPI_COMM_NULL, (MPI_File fh, void* buf, MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_read_at, MPI_COMM_NULL, (MPI_File fh, MPI_Offset offset, void* buf, int count,
    MPI_Datatype datatype, MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_read_at_c, MPI_COMM_NULL, (MPI_File fh, MPI_Offset offset, void* buf,
    MPI_Count count, MPI_Datatype datatype, MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_read_at_all, MPI_COMM_NULL, (MPI_File fh, MPI_Offset offset, void* buf, int count,
    MPI_Datatype datatype, MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_read_at_all_c, MPI_COMM_NULL, (MPI_File fh, MPI_Offset offset, void* buf,
    MPI_Count count, MPI_Datatype datatype, MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_read_at_all_begin, MPI_COMM_NULL, (MPI_File fh, MPI_Offset offset, void* buf,
    int count, MPI_Datatype datatype))
PLAIT_MPI_UNSUPPORTED(File_read_at_all_begin_c, MPI_COMM_NULL, (MPI_File fh, MPI_Offset offset, void* buf,
    MPI_Count count, MPI_Datatype datatype))
PLAIT_MPI_UNSUPPORTED(File_read_at_all_end, MPI_COMM_NULL, (MPI_File fh, void* buf, MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_read_ordered, MPI_COMM_NULL, (MPI_File fh, void* buf, int count,
    MPI_Datatype datatype, MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_read_ordered_c, MPI_COMM_NULL, (MPI_File fh, void* buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_read_ordered_begin, MPI_COMM_NULL, (MPI_File fh, void* buf, int count,
    MPI_Datatype datatype))
PLAIT_MPI_UNSUPPORTED(File_read_ordered_begin_c, MPI_COMM_NULL, (MPI_File fh, void* buf, MPI_Count count,
    MPI_Datatype datatype))
PLAIT_MPI_UNSUPPORTED(File_read_ordered_end, MPI_COMM_NULL, (MPI_File fh, void* buf, MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_read_shared, MPI_COMM_NULL, (MPI_File fh, void* buf, int count,
    MPI_Datatype datatype, MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_read_shared_c, MPI_COMM_NULL, (MPI_File fh, void* buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_seek, MPI_COMM_NULL, (MPI_File fh, MPI_Offset offset, int whence))
PLAIT_MPI_UNSUPPORTED(File_seek_shared, MPI_COMM_NULL, (MPI_File fh, MPI_Offset offset, int whence))
PLAIT_MPI_UNSUPPORTED(File_set_atomicity, MPI_COMM_NULL, (MPI_File fh, int flag))
PLAIT_MPI_UNSUPPORTED(File_set_errhandler, MPI_COMM_NULL, (MPI_File file, MPI_Errhandler errhandler))
PLAIT_MPI_UNSUPPORTED(File_set_info, MPI_COMM_NULL, (MPI_File fh, MPI_Info info))
PLAIT_MPI_UNSUPPORTED(File_set_size, MPI_COMM_NULL, (MPI_File fh, MPI_Offset size))
PLAIT_MPI_UNSUPPORTED(File_set_view, MPI_COMM_NULL, (MPI_File fh, MPI_Offset disp, MPI_Datatype etype,
    MPI_Datatype filetype, const char* datarep, MPI_Info info))
PLAIT_MPI_UNSUPPORTED(File_sync, MPI_COMM_NULL, (MPI_File fh))
PLAIT_MPI_UNSUPPORTED(File_write, MPI_COMM_NULL, (MPI_File fh, const void* buf, int count,
    MPI_Datatype datatype, MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_write_c, MPI_COMM_NULL, (MPI_File fh, const void* buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_write_all, MPI_COMM_NULL, (MPI_File fh, const void* buf, int count,
    MPI_Datatype datatype, MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_write_all_c, MPI_COMM_NULL, (MPI_File fh, const void* buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_write_all_begin, MPI_COMM_NULL, (MPI_File fh, const void* buf, int count,
    MPI_Datatype datatype))
PLAIT_MPI_UNSUPPORTED(File_write_all_begin_c, MPI_COMM_NULL, (MPI_File fh, const void* buf, MPI_Count count,
    MPI_Datatype datatype))
PLAIT_MPI_UNSUPPORTED(File_write_all_end, MPI_COMM_NULL, (MPI_File fh, const void* buf, MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_write_at, MPI_COMM_NULL, (MPI_File fh, MPI_Offset offset, const void* buf,
    int count, MPI_Datatype datatype, MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_write_at_c, MPI_COMM_NULL, (MPI_File fh, MPI_Offset offset, const void* buf,
    MPI_Count count, MPI_Datatype datatype, MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_write_at_all, MPI_COMM_NULL, (MPI_File fh, MPI_Offset offset, const void* buf,
    int count, MPI_Datatype datatype, MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_write_at_all_c, MPI_COMM_NULL, (MPI_File fh, MPI_Offset offset, const void* buf,
    MPI_Count count, MPI_Datatype datatype, MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_write_at_all_begin, MPI_COMM_NULL, (MPI_File fh, MPI_Offset offset,
    const void* buf, int count, MPI_Datatype datatype))
PLAIT_MPI_UNSUPPORTED(File_write_at_all_begin_c, MPI_COMM_NULL, (MPI_File fh, MPI_Offset offset,
    const void* buf, MPI_Count count, MPI_Datatype datatype))
PLAIT_MPI_UNSUPPORTED(File_write_at_all_end, MPI_COMM_NULL, (MPI_File fh, const void* buf,
    MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_write_ordered, MPI_COMM_NULL, (MPI_File fh, const void* buf, int count,
    MPI_Datatype datatype, MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_write_ordered_c, MPI_COMM_NULL, (MPI_File fh, const void* buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_write_ordered_begin, MPI_COMM_NULL, (MPI_File fh, const void* buf, int count,
    MPI_Datatype datatype))
PLAIT_MPI_UNSUPPORTED(File_write_ordered_begin_c, MPI_COMM_NULL, (MPI_File fh, const void* buf,
    MPI_Count count, MPI_Datatype datatype))
PLAIT_MPI_UNSUPPORTED(File_write_ordered_end, MPI_COMM_NULL, (MPI_File fh, const void* buf,
    MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_write_shared, MPI_COMM_NULL, (MPI_File fh, const void* buf, int count,
    MPI_Datatype datatype, MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(File_write_shared_c, MPI_COMM_NULL, (MPI_File fh, const void* buf, MPI_Count count,
    MPI_Datatype datatype, MPI_Status* status))
PLAIT_MPI_UNSUPPORTED(Register_datarep, MPI_COMM_NULL, (const char* datarep,
    MPI_Datarep_conversion_function* read_conversion_fn, MPI_Datarep_conversion_function* write_conversion_fn,
    MPI_Datarep_extent_function* dtype_file_extent_fn, void* extra_state))
PLAIT_MPI_UNSUPPORTED(Register_datarep_c, MPI_COMM_NULL, (const char* datarep,
    MPI_Datarep_conversion_function_c* read_conversion_fn,
    MPI_Datarep_conversion_function_c* write_conversion_fn, MPI_Datarep_extent_function* dtype_file_extent_fn,
    void* extra_state))

/* Process creation and connection */
PLAIT_MPI_UNSUPPORTED(Close_port, MPI_COMM_NULL, (const char* port_name))
PLAIT_MPI_UNSUPPORTED(Comm_accept, comm, (const char* port_name, MPI_Info info, int root, MPI_Comm comm,
    MPI_Comm* newcomm))
PLAIT_MPI_UNSUPPORTED(Comm_connect, comm, (const char* port_name, MPI_Info info, int root, MPI_Comm comm,
    MPI_Comm* newcomm))
PLAIT_MPI_UNSUPPORTED(Comm_join, MPI_COMM_NULL, (int fd, MPI_Comm* intercomm))
PLAIT_MPI_UNSUPPORTED(Comm_spawn, comm, (const char* command, char* argv[], int maxprocs, MPI_Info info,
    int root, MPI_Comm comm, MPI_Comm* intercomm, int errcodes[]))
PLAIT_MPI_UNSUPPORTED(Comm_spawn_multiple, comm, (int count, char* commands[], char** argv[],
    const int maxprocs[], const MPI_Info info[], int root, MPI_Comm comm, MPI_Comm* intercomm,
    int errcodes[]))
PLAIT_MPI_UNSUPPORTED(Lookup_name, MPI_COMM_NULL, (const char* service_name, MPI_Info info, char* port_name))
PLAIT_MPI_UNSUPPORTED(Open_port, MPI_COMM_NULL, (MPI_Info info, char* port_name))
PLAIT_MPI_UNSUPPORTED(Publish_name, MPI_COMM_NULL, (const char* service_name, MPI_Info info,
    const char* port_name))
PLAIT_MPI_UNSUPPORTED(Unpublish_name, MPI_COMM_NULL, (const char* service_name, MPI_Info info,
    const char* port_name))

/* Sessions */
PLAIT_MPI_UNSUPPORTED(Group_from_session_pset, MPI_COMM_NULL, (MPI_Session session, const char* pset_name,
    MPI_Group* newgroup))
PLAIT_MPI_UNSUPPORTED(Session_attach_buffer, MPI_COMM_NULL, (MPI_Session session, void* buffer, int size))
PLAIT_MPI_UNSUPPORTED(Session_attach_buffer_c, MPI_COMM_NULL, (MPI_Session session, void* buffer,
    MPI_Count size))
PLAIT_MPI_UNSUPPORTED(Session_call_errhandler, MPI_COMM_NULL, (MPI_Session session, int errorcode))
PLAIT_MPI_UNSUPPORTED(Session_create_errhandler, MPI_COMM_NULL,
    (MPI_Session_errhandler_function* session_errhandler_fn, MPI_Errhandler* errhandler))
PLAIT_MPI_UNSUPPORTED(Session_detach_buffer, MPI_COMM_NULL, (MPI_Session session, void* buffer_addr,
    int* size))
PLAIT_MPI_UNSUPPORTED(Session_detach_buffer_c, MPI_COMM_NULL, (MPI_Session session, void* buffer_addr,
    MPI_Count* size))
PLAIT_MPI_UNSUPPORTED(Session_finalize, MPI_COMM_NULL, (MPI_Session* session))
PLAIT_MPI_UNSUPPORTED(Session_flush_buffer, MPI_COMM_NULL, (MPI_Session session))
PLAIT_MPI_UNSUPPORTED(Session_get_errhandler, MPI_COMM_NULL, (MPI_Session session,
    MPI_Errhandler* errhandler))
PLAIT_MPI_UNSUPPORTED(Session_get_info, MPI_COMM_NULL, (MPI_Session session, MPI_Info* info_used))
PLAIT_MPI_UNSUPPORTED(Session_get_nth_pset, MPI_COMM_NULL, (MPI_Session session, MPI_Info info, int n,
    int* pset_len, char* pset_name))
PLAIT_MPI_UNSUPPORTED(Session_get_num_psets, MPI_COMM_NULL, (MPI_Session session, MPI_Info info,
    int* npset_names))
PLAIT_MPI_UNSUPPORTED(Session_get_pset_info, MPI_COMM_NULL, (MPI_Session session, const char* pset_name,
    MPI_Info* info))
PLAIT_MPI_UNSUPPORTED(Session_iflush_buffer, MPI_COMM_NULL, (MPI_Session session, MPI_Request* request))
PLAIT_MPI_UNSUPPORTED(Session_init, MPI_COMM_NULL, (MPI_Info info, MPI_Errhandler errhandler,
    MPI_Session* session))
PLAIT_MPI_UNSUPPORTED(Session_set_errhandler, MPI_COMM_NULL, (MPI_Session session, MPI_Errhandler errhandler))

/* The tool information interface */
PLAIT_MPI_UNSUPPORTED(T_category_changed, MPI_COMM_NULL, (int* update_number))
PLAIT_MPI_UNSUPPORTED(T_category_get_categories, MPI_COMM_NULL, (int cat_index, int len, int indices[]))
PLAIT_MPI_UNSUPPORTED(T_category_get_cvars, MPI_COMM_NULL, (int cat_index, int len, int indices[]))
PLAIT_MPI_UNSUPPORTED(T_category_get_events, MPI_COMM_NULL, (int cat_index, int len, int indices[]))
PLAIT_MPI_UNSUPPORTED(T_category_get_index, MPI_COMM_NULL, (const char* name, int* cat_index))
PLAIT_MPI_UNSUPPORTED(T_category_get_info, MPI_COMM_NULL, (int cat_index, char* name, int* name_len,
    char* desc, int* desc_len, int* num_cvars, int* num_pvars, int* num_categories))
PLAIT_MPI_UNSUPPORTED(T_category_get_num, MPI_COMM_NULL, (int* num_cat))
PLAIT_MPI_UNSUPPORTED(T_category_get_num_events, MPI_COMM_NULL, (int cat_index, int* num_events))
PLAIT_MPI_UNSUPPORTED(T_category_get_pvars, MPI_COMM_NULL, (int cat_index, int len, int indices[]))
PLAIT_MPI_UNSUPPORTED(T_cvar_get_index, MPI_COMM_NULL, (const char* name, int* cvar_index))
PLAIT_MPI_UNSUPPORTED(T_cvar_get_info, MPI_COMM_NULL, (int cvar_index, char* name, int* name_len,
    int* verbosity, MPI_Datatype* datatype, MPI_T_enum* enumtype, char* desc, int* desc_len, int* bind,
    int* scope))
PLAIT_MPI_UNSUPPORTED(T_cvar_get_num, MPI_COMM_NULL, (int* num_cvar))
PLAIT_MPI_UNSUPPORTED(T_cvar_handle_alloc, MPI_COMM_NULL, (int cvar_index, void* obj_handle,
    MPI_T_cvar_handle* handle, int* count))
PLAIT_MPI_UNSUPPORTED(T_cvar_handle_free, MPI_COMM_NULL, (MPI_T_cvar_handle* handle))
PLAIT_MPI_UNSUPPORTED(T_cvar_read, MPI_COMM_NULL, (MPI_T_cvar_handle handle, void* buf))
PLAIT_MPI_UNSUPPORTED(T_cvar_write, MPI_COMM_NULL, (MPI_T_cvar_handle handle, const void* buf))
PLAIT_MPI_UNSUPPORTED(T_enum_get_info, MPI_COMM_NULL, (MPI_T_enum enumtype, int* num, char* name,
    int* name_len))
PLAIT_MPI_UNSUPPORTED(T_enum_get_item, MPI_COMM_NULL, (MPI_T_enum enumtype, int which, int* value, char* name,
    int* name_len))
PLAIT_MPI_UNSUPPORTED(T_event_callback_get_info, MPI_COMM_NULL, (MPI_T_event_registration event_registration,
    MPI_T_cb_safety cb_safety, MPI_Info* info_used))
PLAIT_MPI_UNSUPPORTED(T_event_callback_set_info, MPI_COMM_NULL, (MPI_T_event_registration event_registration,
    MPI_T_cb_safety cb_safety, MPI_Info info))
PLAIT_MPI_UNSUPPORTED(T_event_copy, MPI_COMM_NULL, (MPI_T_event_instance event_instance, void* buffer))
PLAIT_MPI_UNSUPPORTED(T_event_get_index, MPI_COMM_NULL, (const char* name, int* event_index))
PLAIT_MPI_UNSUPPORTED(T_event_get_info, MPI_COMM_NULL, (int event_index, char* name, int* name_len,
    int* verbosity, MPI_Datatype datatypes[], MPI_Aint displacements[], int* num_elements,
    MPI_T_enum* enumtype, MPI_Info* info, char* desc, int* desc_len, int* bind))
PLAIT_MPI_UNSUPPORTED(T_event_get_num, MPI_COMM_NULL, (int* num_events))
PLAIT_MPI_UNSUPPORTED(T_event_get_source, MPI_COMM_NULL, (MPI_T_event_instance event_instance,
    int* source_index))
PLAIT_MPI_UNSUPPORTED(T_event_get_timestamp, MPI_COMM_NULL, (MPI_T_event_instance event_instance,
    MPI_Count* event_timestamp))
PLAIT_MPI_UNSUPPORTED(T_event_handle_alloc, MPI_COMM_NULL, (int event_index, void* obj_handle, MPI_Info info,
    MPI_T_event_registration* event_registration))
PLAIT_MPI_UNSUPPORTED(T_event_handle_free, MPI_COMM_NULL, (MPI_T_event_registration event_registration,
    void* user_data, MPI_T_event_free_cb_function free_cb_function))
PLAIT_MPI_UNSUPPORTED(T_event_handle_get_info, MPI_COMM_NULL, (MPI_T_event_registration event_registration,
    MPI_Info* info_used))
PLAIT_MPI_UNSUPPORTED(T_event_handle_set_info, MPI_COMM_NULL, (MPI_T_event_registration event_registration,
    MPI_Info info))
PLAIT_MPI_UNSUPPORTED(T_event_read, MPI_COMM_NULL, (MPI_T_event_instance event_instance, int element_index,
    void* buffer))
PLAIT_MPI_UNSUPPORTED(T_event_register_callback, MPI_COMM_NULL, (MPI_T_event_registration event_registration,
    MPI_T_cb_safety cb_safety, MPI_Info info, void* user_data, MPI_T_event_cb_function event_cb_function))
PLAIT_MPI_UNSUPPORTED(T_event_set_dropped_handler, MPI_COMM_NULL,
    (MPI_T_event_registration event_registration, MPI_T_event_dropped_cb_function dropped_cb_function))
PLAIT_MPI_UNSUPPORTED(T_finalize, MPI_COMM_NULL, (void))
PLAIT_MPI_UNSUPPORTED(T_init_thread, MPI_COMM_NULL, (int required, int* provided))
PLAIT_MPI_UNSUPPORTED(T_pvar_get_index, MPI_COMM_NULL, (const char* name, int var_class, int* pvar_index))
PLAIT_MPI_UNSUPPORTED(T_pvar_get_info, MPI_COMM_NULL, (int pvar_index, char* name, int* name_len,
    int* verbosity, int* var_class, MPI_Datatype* datatype, MPI_T_enum* enumtype, char* desc, int* desc_len,
    int* bind, int* readonly, int* continuous, int* atomic))
PLAIT_MPI_UNSUPPORTED(T_pvar_get_num, MPI_COMM_NULL, (int* num_pvar))
PLAIT_MPI_UNSUPPORTED(T_pvar_handle_alloc, MPI_COMM_NULL, (MPI_T_pvar_session session, int pvar_index,
    void* obj_handle, MPI_T_pvar_handle* handle, int* count))
PLAIT_MPI_UNSUPPORTED(T_pvar_handle_free, MPI_COMM_NULL, (MPI_T_pvar_session session,
    MPI_T_pvar_handle* handle))
PLAIT_MPI_UNSUPPORTED(T_pvar_read, MPI_COMM_NULL, (MPI_T_pvar_session session, MPI_T_pvar_handle handle,
    void* buf))
PLAIT_MPI_UNSUPPORTED(T_pvar_readreset, MPI_COMM_NULL, (MPI_T_pvar_session session, MPI_T_pvar_handle handle,
    void* buf))
PLAIT_MPI_UNSUPPORTED(T_pvar_reset, MPI_COMM_NULL, (MPI_T_pvar_session session, MPI_T_pvar_handle handle))
PLAIT_MPI_UNSUPPORTED(T_pvar_session_create, MPI_COMM_NULL, (MPI_T_pvar_session* session))
PLAIT_MPI_UNSUPPORTED(T_pvar_session_free, MPI_COMM_NULL, (MPI_T_pvar_session* session))
PLAIT_MPI_UNSUPPORTED(T_pvar_start, MPI_COMM_NULL, (MPI_T_pvar_session session, MPI_T_pvar_handle handle))
PLAIT_MPI_UNSUPPORTED(T_pvar_stop, MPI_COMM_NULL, (MPI_T_pvar_session session, MPI_T_pvar_handle handle))
PLAIT_MPI_UNSUPPORTED(T_pvar_write, MPI_COMM_NULL, (MPI_T_pvar_session session, MPI_T_pvar_handle handle,
    const void* buf))
PLAIT_MPI_UNSUPPORTED(T_source_get_info, MPI_COMM_NULL, (int source_index, char* name, int* name_len,
    char* desc, int* desc_len, MPI_T_source_order* ordering, MPI_Count* ticks_per_second,
    MPI_Count* max_ticks, MPI_Info* info))
PLAIT_MPI_UNSUPPORTED(T_source_get_num, MPI_COMM_NULL, (int* num_sources))
PLAIT_MPI_UNSUPPORTED(T_source_get_timestamp, MPI_COMM_NULL, (int source_index, MPI_Count* timestamp))
