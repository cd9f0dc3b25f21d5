// Test cases in portable MPI, for any number of ranks. main.c says how to run them.
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef enum { always, with_threads, with_warnings, on_request } Occasion;

// Every rank runs the body. The case is known as FILE/name.
#define CASE(name) CASE_FOR(always, name)
#define CASE_FOR(occasion, name)                              \
  static void case_##name(void);                              \
  __attribute__((constructor)) static void add_##name(void) { \
    add_case(__FILE__, #name, occasion, case_##name);         \
  }                                                           \
  static void case_##name(void)

// A check that fails ends the job.
#define CHECK(condition) check_equal(!!(condition), 1, #condition, __FILE__, __LINE__)
#define CHECK_EQUAL(actual, expected) check_equal(actual, expected, #actual, __FILE__, __LINE__)
#define CHECK_CLASS(call, expected) CHECK_EQUAL(class_of(call), expected)
#define CHECK_TEXT(text, part) check_text(text, part, __FILE__, __LINE__)
#define CHECK_PATTERN(numbers, count, seed) CHECK_EQUAL(length_of_pattern(numbers, count, seed), count)
#define CHECK_STATUS(status, source, tag, ints)                                  \
  (CHECK_EQUAL((status).MPI_SOURCE, source), CHECK_EQUAL((status).MPI_TAG, tag), \
   CHECK_EQUAL(ints_in(&(status)), ints))
#define CHECK_INTS(actual, ...) CHECK(memcmp(actual, (int[]){__VA_ARGS__}, sizeof((int[]){__VA_ARGS__})) == 0)

#define LENGTH(array) ((int)(sizeof(array) / sizeof(array)[0]))

// A duplicate of MPI_COMM_WORLD for this case alone, and this rank's place in the ring of its ranks.
extern MPI_Comm world;
extern int rank, size, left, right;
// The cases also run on other libraries. There they leave out what is Plait's own choice.
extern bool is_plait;

// Counts of int that take a message through each protocol.
enum { small = 3, medium = 3000, large = 300000 };
extern const int message_counts[5];

// Memory that lasts until the case ends. A pattern differs for each seed and is never negative; blanks are
// -1.
void* scratch(size_t bytes);
int* blanks(int count);
bool is_blank(const int* numbers, int count);
int* pattern(int count, int seed);
int pattern_at(int index, int seed);
void fill(int* numbers, int count, int seed);
int length_of_pattern(const int* numbers, int count, int seed);

int class_of(int code);
int ints_in(const MPI_Status* status);
int rank_in(MPI_Comm comm);
int size_of(MPI_Comm comm);
// Between the lowest third of the ranks and the rest. Needs two ranks.
MPI_Comm make_intercommunicator(void);
bool is_in_lower_group(int world_rank);

void add_case(const char* file, const char* name, Occasion occasion, void (*body)(void));
void check_equal(long long actual, long long expected, const char* text, const char* file, int line);
void check_text(const char* text, const char* part, const char* file, int line);
