#pragma once

// What the audit library needs of the process that it is in.

#include "launcher/audit/text.hpp"

namespace plait::audit {

// Empty if it is not set.
std::string_view value_in(char** variables, std::string_view name);
char** end_of(char** list);
// From the kernel's auxiliary vector, which lies behind the variables.
std::size_t auxiliary_value(char** variables, std::size_t type);

class OpenFile {
 public:
  explicit OpenFile(const char* path);
  OpenFile(const OpenFile&) = delete;
  ~OpenFile();

  explicit operator bool() const { return descriptor_ >= 0; }
  // Whether it has filled the record.
  template <class Record>
  bool read(Record& record, std::size_t offset) const {
    return read(&record, sizeof record, offset);
  }
  // With all links followed. Empty if that cannot be told.
  Text real_path() const;

 private:
  bool read(void* bytes, std::size_t size, std::size_t offset) const;

  long descriptor_;
};

// The daemon of Plait's mpirun, which says each thing once for the job. See base/pmi_names.hpp.
class Daemon {
 public:
  // A program may overwrite its variables later.
  void find_in(char** variables);

  // Prints it, if there is no daemon.
  void warn(std::string_view topic, const Text& text) const;
  void tell_of_file(std::string_view path) const;

 private:
  bool send(std::string_view command, std::string_view text) const;

  Text socket_name_;
  Text rank_;
};

}  // namespace plait::audit
