#include "api/generator/kinds.hpp"

#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace plait::generator {
namespace {

struct IntegerType {
  const char* c;
  const char* fortran;
};

constexpr IntegerType plain_int{"int", "integer"};
constexpr IntegerType aint{"MPI_Aint", "integer(MPI_ADDRESS_KIND)"};
constexpr IntegerType offset{"MPI_Offset", "integer(MPI_OFFSET_KIND)"};
constexpr IntegerType large_count{"MPI_Count", "integer(MPI_COUNT_KIND)"};
constexpr const char* any_type = "type(*), dimension(*)";

ArgumentKind integer(const char* name, IntegerType type, IntegerType large = {"", ""}) {
  return {.name = name,
          .c = type.c,
          .large_c = large.c,
          .f90 = type.fortran,
          .f08 = type.fortran,
          .large_f08 = large.fortran,
          .pointee = type.c};
}

ArgumentKind handle(const char* name, const std::string& type) {
  return {.name = name, .c = type, .f90 = "integer", .f08 = "type(" + type + ")", .is_handle = true};
}

// An integer in Fortran, and a void* in C.
ArgumentKind opaque(const char* name, IntegerType type, const char* conversion) {
  ArgumentKind kind = integer(name, type);
  kind.c = "void*";
  kind.passing = Passing::fixed;
  kind.conversion = conversion;
  return kind;
}

// C declares these as pointers, since compilers warn if an array is given a sentinel.
ArgumentKind with_sentinel(const char* name, const char* c, const char* f90, const char* f08,
                           const char* pointee = "MPI_Fint") {
  return {.name = name,
          .c = c,
          .passing = Passing::address,
          .f90 = f90,
          .f08 = f08,
          .has_sentinel = true,
          .pointee = pointee,
          .conversion = name,
          .converts_both_ways = true};
}

// Where the call stores an address.
ArgumentKind address(const char* name, const char* conversion, const char* f08_conversion = "") {
  return {.name = name,
          .c = "void*",
          .passing = Passing::fixed,
          .f90 = any_type,
          .f08 = "type(c_ptr)",
          .pointee = "void",
          .conversion = conversion,
          .f08_conversion = f08_conversion,
          .converts_both_ways = true};
}

ArgumentKind unconverted_status(const char* name, const char* c, const char* fortran) {
  return {.name = name, .c = c, .passing = Passing::address, .f90 = fortran, .f08 = fortran, .pointee = c};
}

// Only a wrapper that is written by hand converts these.
ArgumentKind words(const char* name, const char* c, const char* bounds) {
  return {.name = name,
          .c = c,
          .f90 = "character(*)",
          .f08 = "character(len=*)",
          .bounds = bounds,
          .pointee = "char"};
}

ArgumentKind callback(const char* name, const std::string& type, const char* conversion = "") {
  return {.name = name,
          .c = type + "*",
          .passing = Passing::fixed,
          .f90 = "external",
          .f08 = "procedure(" + type + ")",
          .pointee = "Procedure",
          .conversion = conversion};
}

ArgumentKind callback_with_count(const char* name, const std::string& type, const char* conversion) {
  ArgumentKind kind = callback(name, type, conversion);
  kind.large_c = type + "_c*";
  kind.large_f08 = "procedure(" + type + "_c)";
  return kind;
}

ArgumentKind only_in_c(const char* name, const char* type) { return {.name = name, .c = type}; }

}  // namespace

const std::vector<ArgumentKind>& all_kinds() {
  static const std::vector<ArgumentKind> kinds = {
      integer("int", plain_int),
      integer("aint", aint),
      integer("offset", offset),
      integer("large_count", large_count),
      // A function with one of these three has a _c form.
      integer("count", plain_int, large_count),
      integer("displacement", plain_int, aint),
      integer("bytes", aint, large_count),

      {.name = "double", .c = "double", .f08 = "real(8)"},  // only results are
      {.name = "logical", .c = "int", .f90 = "logical", .f08 = "logical"},
      // Fortran counts requests from one.
      {.name = "index", .c = "int", .f90 = "integer", .f08 = "integer", .conversion = "index"},
      // A key that may be predefined.
      {.name = "keyval", .c = "int", .f90 = "integer", .f08 = "integer", .conversion = "keyval"},
      // The calls of MPI-1 have a plain integer where C has an address.
      {.name = "int_aint", .c = "MPI_Aint", .f90 = "integer", .conversion = "int_aint"},
      {.name = "ranges",
       .c = "int",
       .c_brackets = "[][3]",
       .f90 = "integer",
       .f08 = "integer",
       .bounds = "(3, {})",
       .conversion = "ranges",
       .converts_both_ways = true},
      {.name = "string",
       .c = "char",
       .passing = Passing::address,
       .f90 = "character(*)",
       .f08 = "character",
       .pointee = "char",
       .conversion = "string"},

      handle("comm", "MPI_Comm"),
      handle("datatype", "MPI_Datatype"),
      handle("errhandler", "MPI_Errhandler"),
      handle("file", "MPI_File"),
      handle("group", "MPI_Group"),
      handle("info", "MPI_Info"),
      handle("message", "MPI_Message"),
      handle("op", "MPI_Op"),
      handle("request", "MPI_Request"),
      handle("session", "MPI_Session"),
      handle("win", "MPI_Win"),

      with_sentinel("buffer", "void", any_type, "type(*), dimension(..)", "void"),
      with_sentinel("status", "MPI_Status", "integer, dimension(MPI_STATUS_SIZE)", "type(MPI_Status)"),
      with_sentinel("statuses", "MPI_Status", "integer, dimension(*)", "type(MPI_Status), dimension(*)"),
      with_sentinel("weights", "int", "integer, dimension(*)", "integer, dimension(*)"),
      with_sentinel("errcodes", "int", "integer, dimension(*)", "integer, dimension(*)"),

      opaque("attribute", aint, "attribute"),
      opaque("int_attribute", plain_int, "int_attribute"),
      opaque("state", aint, ""),
      opaque("int_state", plain_int, ""),
      address("address", ""),
      address("detached", "discarded", "detached"),
      // A LOGICAL of any size.
      {.name = "any_logical",
       .c = "void",
       .passing = Passing::address,
       .f90 = any_type,
       .f08 = "logical",
       .pointee = "void"},
      unconverted_status("f_status", "MPI_Fint", "integer, dimension(MPI_STATUS_SIZE)"),
      unconverted_status("f08_status", "MPI_F08_status", "type(MPI_Status)"),
      words("words", "char*", "({})"),
      words("word_lists", "char**", "({}, *)"),

      callback_with_count("user_function", "MPI_User_function", "op_function"),
      callback("comm_handler", "MPI_Comm_errhandler_function", "comm_handler"),
      callback("file_handler", "MPI_File_errhandler_function", "file_handler"),
      callback("session_handler", "MPI_Session_errhandler_function", "session_handler"),
      callback("win_handler", "MPI_Win_errhandler_function", "win_handler"),
      callback("copy_function", "MPI_Copy_function"),
      callback("delete_function", "MPI_Delete_function"),
      callback("comm_copy_attr_function", "MPI_Comm_copy_attr_function"),
      callback("comm_delete_attr_function", "MPI_Comm_delete_attr_function"),
      callback("type_copy_attr_function", "MPI_Type_copy_attr_function"),
      callback("type_delete_attr_function", "MPI_Type_delete_attr_function"),
      callback("win_copy_attr_function", "MPI_Win_copy_attr_function"),
      callback("win_delete_attr_function", "MPI_Win_delete_attr_function"),
      callback("grequest_query_function", "MPI_Grequest_query_function"),
      callback("grequest_free_function", "MPI_Grequest_free_function"),
      callback("grequest_cancel_function", "MPI_Grequest_cancel_function"),
      callback_with_count("datarep_conversion_function", "MPI_Datarep_conversion_function", ""),
      callback("datarep_extent_function", "MPI_Datarep_extent_function"),

      only_in_c("argc", "int"),
      only_in_c("argv", "char**"),
      only_in_c("varargs", "..."),
      only_in_c("fint", "MPI_Fint"),
      only_in_c("t_cb_safety", "MPI_T_cb_safety"),
      only_in_c("t_cvar_handle", "MPI_T_cvar_handle"),
      only_in_c("t_enum", "MPI_T_enum"),
      only_in_c("t_event_cb_function", "MPI_T_event_cb_function*"),
      only_in_c("t_event_dropped_cb_function", "MPI_T_event_dropped_cb_function*"),
      only_in_c("t_event_free_cb_function", "MPI_T_event_free_cb_function*"),
      only_in_c("t_event_instance", "MPI_T_event_instance"),
      only_in_c("t_event_registration", "MPI_T_event_registration"),
      only_in_c("t_pvar_handle", "MPI_T_pvar_handle"),
      only_in_c("t_pvar_session", "MPI_T_pvar_session"),
      only_in_c("t_source_order", "MPI_T_source_order"),
  };
  return kinds;
}

const ArgumentKind& kind_named(std::string_view name) {
  for (const ArgumentKind& kind : all_kinds())
    if (kind.name == name) return kind;
  std::vector<std::string> names;
  for (const ArgumentKind& kind : all_kinds()) names.push_back(kind.name);
  fail("'{}' is no kind of argument; did you mean '{}'?", name, nearest(name, names));
}

const ArgumentKind* handle_with_type(std::string_view c_type) {
  for (const ArgumentKind& kind : all_kinds())
    if (kind.is_handle && kind.c == c_type) return &kind;
  return nullptr;
}

}  // namespace plait::generator
