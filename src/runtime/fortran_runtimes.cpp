#include "runtime/fortran_runtimes.hpp"

#include <dlfcn.h>
#include <sys/stat.h>

#include <cstdint>
#include <cstdio>

namespace plait {
namespace {

// Null unless the program has loaded it. Python's modules load their libraries out of the global scope.
template <class Function>
void find_loaded(Function*& function, const char* library, const char* name, const char* version = nullptr) {
  const auto find_in = [&](void* scope) {
    return version != nullptr ? dlvsym(scope, name, version) : dlsym(scope, name);
  };
  void* symbol = find_in(RTLD_DEFAULT);
  if (void* handle = symbol == nullptr ? dlopen(library, RTLD_LAZY | RTLD_NOLOAD) : nullptr)
    symbol = find_in(handle);
  function = reinterpret_cast<Function*>(symbol);
}

}  // namespace

// INQUIRE (FILE=, NUMBER=, IOSTAT=), as gfortran has passed it since version 8.
struct FortranRuntimes::GfortranInquiry {
  static constexpr std::int32_t has_iostat = 1 << 5;
  static constexpr std::int32_t has_number = 1 << 9;
  static constexpr std::int32_t has_file = 1 << 14;

  std::int32_t flags = has_iostat | has_number | has_file;
  std::int32_t unit = 0;
  const char* source_file = "";
  std::int32_t line = 0;
  std::size_t message_length = 0;
  char* message = nullptr;
  std::int32_t* iostat = nullptr;
  void* exist_and_opened[2]{};
  std::int32_t* number = nullptr;
  void* named_nextrec_recl_and_pos[4]{};
  const char* file = nullptr;
  std::size_t file_length = 0;
  void* other_specifiers[64]{};
};

FortranRuntimes::FortranRuntimes() {
  find_loaded(gfortran_flush_, "libgfortran.so.5", "_gfortran_flush_i4");
  find_loaded(gfortran_inquire_, "libgfortran.so.5", "_gfortran_st_inquire", "GFORTRAN_8");
  find_loaded(intel_finish_, "libifcoremt.so.5", "for_rtl_finish_");
  find_loaded(flang_begin_flush_, "libflang_rt.runtime.so", "_FortranAioBeginFlush");
  find_loaded(flang_handle_errors_, "libflang_rt.runtime.so", "_FortranAioEnableHandlers");
  find_loaded(flang_end_, "libflang_rt.runtime.so", "_FortranAioEndIoStatement");
}

void FortranRuntimes::flush_all_units() const {
  if (gfortran_flush_ != nullptr) gfortran_flush_(nullptr);
  if (intel_finish_ != nullptr) intel_finish_();
}

void FortranRuntimes::flush_units_of(int number) const {
  if (gfortran_is_loaded()) flush_gfortran_file(number);
  if (!flang_is_loaded()) return;
  flush_flang_unit(number);
  flush_flang_unit(-number);
}

// Units cannot just be tried by number: flushing one that a write to a string has left behind crashes.
void FortranRuntimes::flush_gfortran_file(int descriptor) const {
  if (struct stat status{}; fstat(descriptor, &status) != 0 || S_ISSOCK(status.st_mode)) return;
  constexpr std::int32_t no_unit = -1;
  char path[32];
  const std::size_t length = std::snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
  std::int32_t error = 0;
  std::int32_t unit = no_unit;
  GfortranInquiry inquiry{.iostat = &error, .number = &unit, .file = path, .file_length = length};
  gfortran_inquire_(&inquiry);
  if (error == 0 && unit != no_unit) gfortran_flush_(&unit);
}

void FortranRuntimes::flush_flang_unit(int unit) const {
  void* statement = flang_begin_flush_(unit, nullptr, 0);
  flang_handle_errors_(statement, true, false, false, false, false);  // as with IOSTAT=
  flang_end_(statement);
}

}  // namespace plait
