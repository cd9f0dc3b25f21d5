// Spawn's commands and arguments. They mean something only at the root, so no other rank reads them.
#include "api/fortran/arguments.hpp"
#include "api/fortran/symbols.hpp"

namespace plait::fortran {
namespace {

// Strings as C's argv has them: an array of pointers that ends with a null one.
class Words {
 public:
  void add(std::string word) { words_.push_back(std::move(word)); }

  // Good until the next `add`.
  char** pointers() {
    pointers_.clear();
    for (std::string& word : words_) pointers_.push_back(word.data());
    pointers_.push_back(nullptr);
    return pointers_.data();
  }

 private:
  std::vector<std::string> words_;
  std::vector<char*> pointers_;
};

// Programs mix the two sentinels up.
bool has_no_arguments(const char* argv) {
  return is_sentinel(argv, &Sentinels::argv_null) || is_sentinel(argv, &Sentinels::argvs_null);
}

// Every `stride`th entry from `first`, up to one that is blank.
Words arguments_from(const char* first, Length length, std::size_t stride = 1) {
  Words words;
  for (const char* entry = first;; entry += stride * length) {
    String word = as_string(entry, length);
    if (word.text.empty()) return words;
    words.add(std::move(word.text));
  }
}

}  // namespace

PLAIT_FORTRAN(Comm_spawn) {
  int rank = 0;
  if (const int code = PMPI_Comm_rank(handles<kind::comm>(comm), &rank); code != MPI_SUCCESS) return code;

  const bool is_root = rank == *root;
  Words arguments = is_root && !has_no_arguments(argv) ? arguments_from(argv, argv_length) : Words();
  return c_function(as_string(command, is_root ? command_length : 0), arguments.pointers(), *maxprocs,
                    is_root ? handles<kind::info>(info) : MPI_INFO_NULL, *root, handles<kind::comm>(comm),
                    written_handles<kind::comm>(intercomm), as_errcodes(array_of_errcodes));
}

// array_of_argv(i, j) is the j-th argument of the i-th command, and Fortran stores it by columns.
PLAIT_FORTRAN(Comm_spawn_multiple) {
  int rank = 0;
  if (const int code = PMPI_Comm_rank(handles<kind::comm>(comm), &rank); code != MPI_SUCCESS) return code;

  const std::size_t programs = rank == *root ? std::max(*count, 0) : 0;
  Words commands;
  std::vector<Words> arguments(programs);
  std::vector<char**> argvs(programs);
  for (std::size_t i = 0; i < programs; ++i) {
    commands.add(as_string(array_of_commands + i * array_of_commands_length, array_of_commands_length).text);
    if (!has_no_arguments(array_of_argv))
      arguments[i] = arguments_from(array_of_argv + i * array_of_argv_length, array_of_argv_length, programs);
    argvs[i] = arguments[i].pointers();
  }
  return c_function(*count, commands.pointers(), argvs.data(), array_of_maxprocs,
                    handles<kind::info>(array_of_info, int(programs)), *root, handles<kind::comm>(comm),
                    written_handles<kind::comm>(intercomm), as_errcodes(array_of_errcodes));
}

}  // namespace plait::fortran
