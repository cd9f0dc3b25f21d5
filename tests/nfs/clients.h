// What the NFS cases share. They run in a mounted folder, which is $SERVER_FOLDER to the server itself.
#pragma once

#include "tests/mpi/cases/cases.h"

// The ranks own the pieces of a file in turn. Many share a page, and one straddles two.
enum { piece_bytes = 77, pieces_per_rank = 40, bytes_per_rank = piece_bytes * pieces_per_rank };

// This rank's pieces, end to end, and the place of each in the file.
char* own_pieces(void);
int offset_of_piece(int index);
// How many bytes of the ranks' pieces the server does not have.
int bytes_lost(const char* name);

// These are collective. The first leaves each client remembering that there is no such file.
void look_in_vain(const char* name);
void remove_file(const char* name);
