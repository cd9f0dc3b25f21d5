#pragma once

namespace plait {

// Flushes through the Fortran runtimes that the program has loaded as shared libraries: those of gfortran,
// Intel's compilers and flang. A call waits for as long as an I/O statement holds one of its units.
class FortranRuntimes {
 public:
  FortranRuntimes();

  // As far as a runtime has one call for that. gfortran's leaves out the units of NEWUNIT=.
  void flush_all_units() const;

  bool can_flush_single_units() const { return gfortran_is_loaded() || flang_is_loaded(); }
  // gfortran's unit on the descriptor `number`, and flang's units `number` and `-number`, if they are open.
  void flush_units_of(int number) const;

 private:
  struct GfortranInquiry;

  bool gfortran_is_loaded() const { return gfortran_flush_ != nullptr && gfortran_inquire_ != nullptr; }
  bool flang_is_loaded() const {
    return flang_begin_flush_ != nullptr && flang_handle_errors_ != nullptr && flang_end_ != nullptr;
  }
  void flush_gfortran_file(int descriptor) const;
  void flush_flang_unit(int unit) const;

  void (*gfortran_flush_)(int* unit) = nullptr;
  void (*gfortran_inquire_)(GfortranInquiry*) = nullptr;
  int (*intel_finish_)() = nullptr;
  void* (*flang_begin_flush_)(int unit, const char* source_file, int line) = nullptr;
  void (*flang_handle_errors_)(void* statement, bool iostat, bool err, bool end, bool eor,
                               bool iomsg) = nullptr;
  int (*flang_end_)(void* statement) = nullptr;
};

}  // namespace plait
