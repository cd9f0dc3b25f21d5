// Files for the cases. Each lies in a folder of its own under $TMPDIR, which all hosts must share.
#pragma once

#include "cases.h"

// Files return their errors by default, so a call that is not checked would fail unseen.
#define CHECK_DONE(call) CHECK_CLASS(call, MPI_SUCCESS)

// These are collective over `world`. Removing a path checks that nothing else was left in its folder.
const char* make_path(void);
const char* make_path_holding(const void* bytes, size_t count);
const char* make_path_with_ints(const int* numbers, int count);
void remove_path(const char* path);

// Errors on these files end the job. Opening frees the hints.
MPI_File open_file(const char* path, int mode, MPI_Info hints);
MPI_File open_for_update(const char* path);
void close_file(MPI_File* file);
void close_and_remove(MPI_File* file, const char* path);
// Lets each rank see what the others wrote.
void publish_writes(MPI_File file);

void view_as_ints(MPI_File file);
// Every rank sees each size-th block of ints, starting with the block of its own number.
void view_interleaved(MPI_File file, int block);
// A block of ints at the start of each `period` ints.
MPI_Datatype make_comb(int block, int period);
MPI_Datatype committed(MPI_Datatype type);
void free_if_derived(MPI_Datatype* type);

MPI_Offset position_in(MPI_File file);
MPI_Offset shared_position_in(MPI_File file);
MPI_Offset size_of_file(MPI_File file);

// What is in a file, found without MPI. A missing file has the size -1.
long long stored_size(const char* path);
void* stored_bytes(const char* path, size_t count);
int* stored_ints(const char* path, int count);
// Makes no MPI call. It ends only when the file holds these ints, from its int number `first`.
void await_stored_ints(const char* path, int first, const int* numbers, int count);

// Hints that steer collective calls down each of their paths. The buffer holds a fraction of `file_bytes`.
typedef enum { untuned, one_aggregator, two_aggregators, all_aggregate, none_aggregates, tunings } Tuning;
MPI_Info hints_for(Tuning tuning, int file_bytes);
void set_number_hint(MPI_Info hints, const char* key, int number);
