// The API table as values. src/api/functions.txt describes its syntax.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "api/generator/kinds.hpp"

namespace plait::generator {

enum class Direction { in, out, inout };

// What a buffer's brackets say. The names are those of fortran/call_plan.hpp.
struct Reach {
  std::string blocks = "one";
  std::string users = "all";
  bool counts_bytes = false;
};

struct Argument {
  bool is_written() const { return direction != Direction::in; }
  bool is_writable_in_c() const { return is_written() || is_mutable; }
  bool is_string() const { return kind->name == "string"; }
  bool has_characters() const { return kind->pointee == "char"; }
  bool is_array() const { return !length.empty() && !is_string(); }
  const std::string& c_type(bool is_large) const {
    return is_large && !kind->large_c.empty() ? kind->large_c : kind->c;
  }

  std::string name;
  const ArgumentKind* kind = nullptr;
  Direction direction = Direction::in;
  std::string length;
  bool is_asynchronous = false;
  bool is_mutable = false;
  Reach reach;
};

struct Traits {
  bool collective = false;
  bool copies_sections = false;
  bool extension = false;
  bool c_only = false;
  bool fortran_only = false;
  bool no_f08 = false;
  bool no_ierror = false;
  bool own_wrapper = false;
  bool external = false;
  std::vector<std::string> aliases;
};

enum class Manner { blocking, nonblocking, persistent };

// An entry of the table, or one of the forms that it stands for.
struct Function {
  // Null if there is none.
  const Argument* argument_named(std::string_view argument) const;
  const Argument* argument_of_kind(std::string_view kind) const;
  std::string prefix() const { return traits.extension ? "MPIX_" : "MPI_"; }
  std::string full_name() const { return prefix() + name; }

  std::string name;  // without its prefix
  std::vector<Argument> arguments;
  const ArgumentKind* result = nullptr;  // null for an error code
  Traits traits;
  std::string chapter;
  Manner manner = Manner::blocking;
  bool is_large = false;  // a _c form
};

using Table = std::vector<Function>;

// A bad entry throws "PATH:LINE: what is wrong".
Table parse_table(std::string_view text, std::string_view path);

// The entry itself; a collective's nonblocking and persistent forms; and the _c form of each.
std::vector<Function> forms_of(const Function& entry);
std::vector<Function> forms_of(const Table& table);

}  // namespace plait::generator
