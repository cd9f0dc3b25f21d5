#include "api/generator/fortran_interfaces.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "api/generator/fortran_symbols.hpp"
#include "base/text.hpp"

namespace plait::generator {
namespace {

// mpif.h declares functions and predefined callbacks, and cannot give them an interface.
bool needs_f90_interface(const Function& form) {
  return is_in_f90(form) && form.result == nullptr && !form.traits.external;
}

std::string bounds_of(const Argument& argument, const std::string& length) {
  return argument.is_array() ? fmt::format(fmt::runtime(argument.kind->bounds), length) : "";
}

// Each compiler has its own way to say that a dummy takes any type and rank.
std::string unchecked_declaration(const std::string& name) {
  return fmt::format(
      "      !GCC$ ATTRIBUTES NO_ARG_CHECK :: {0}\n      !DEC$ ATTRIBUTES NO_ARG_CHECK :: {0}\n"
      "      !DIR$ IGNORE_TKR {0}\n      type(*), dimension(*) :: {0}\n",
      name);
}

std::string f90_declaration(const Argument& argument) {
  const std::string& type = argument.kind->f90;
  if (type.starts_with("type(*)")) return unchecked_declaration(argument.name);
  const bool is_scalar = !argument.is_array() && !argument.kind->has_sentinel && type != "external";
  const bool ends_open = argument.kind->bounds.ends_with("*)");  // only the last bound may be
  return fmt::format("      {}{} :: {}{}\n", type,
                     is_scalar && !argument.is_writable_in_c() ? ", intent(in)" : "", argument.name,
                     bounds_of(argument, ends_open ? argument.length : "*"));
}

// Fortran can size a dummy only by a constant, or by an argument that the call does not write.
std::string f08_length(const Function& form, const Argument& argument) {
  const Argument* length = form.argument_named(argument.length);
  const bool is_known = length != nullptr ? !length->is_written() : argument.length.starts_with("MPI_");
  return is_known ? argument.length : "*";
}

const char* f08_intent(const Argument& argument) {
  if (argument.kind->f90 == "external") return "";
  if (argument.kind->has_sentinel && argument.is_writable_in_c()) return "";
  if (argument.is_asynchronous && argument.is_mutable) return "";
  if (argument.direction == Direction::in) return ", intent(in)";
  return argument.direction == Direction::out ? ", intent(out)" : ", intent(inout)";
}

// Without `target`, gfortran assumes that the call keeps no address.
std::string f08_declaration(const Function& form, const Argument& argument) {
  const ArgumentKind& kind = *argument.kind;
  const std::string length = f08_length(form, argument);
  std::string type = form.is_large && !kind.large_f08.empty() ? kind.large_f08 : kind.f08;
  if (argument.is_string()) type += fmt::format("(len={})", length);
  return fmt::format("      {}{}{} :: {}{}\n", type, f08_intent(argument),
                     argument.is_asynchronous ? ", asynchronous, target" : "", argument.name,
                     bounds_of(argument, length));
}

std::vector<Argument> dummies_of(const Function& form) {
  std::vector<Argument> dummies = form.arguments;
  std::erase_if(dummies, [](const Argument& argument) { return !argument.kind->is_in_fortran(); });
  return dummies;
}

// A dummy to a line keeps within Fortran's 132 columns.
std::string interface_body(const std::string& name, const Function& form, const std::string& suffix,
                           std::string declarations, std::string_view ierror_type) {
  std::vector<std::string> dummies;
  for (const Argument& dummy : dummies_of(form)) dummies.push_back(dummy.name);
  if (has_ierror(form)) {
    dummies.emplace_back("ierror");
    declarations += fmt::format("      {} :: ierror\n", ierror_type);
  }
  if (form.result != nullptr) declarations += fmt::format("      {} :: {}\n", form.result->f08, name);
  return fmt::format("    {0} {1}({2}){3}\n      import\n{4}    end {0}\n",
                     form.result != nullptr ? "function" : "subroutine", name, join(dummies, ", &\n        "),
                     suffix, declarations);
}

// For a procedure that is not BIND(C), gfortran makes a temporary copy of a section such as a(:)%x.
std::string specific_procedure(const Function& form, Twin twin) {
  // An array's length must be declared before the array.
  std::string scalars, arrays;
  for (const Argument& dummy : dummies_of(form))
    (dummy.length.empty() ? scalars : arrays) += f08_declaration(form, dummy);
  const std::string binding =
      has_buffer(form) ? fmt::format(" &\n        bind(c, name='{}')", binding_label(form, twin)) : "";
  return interface_body(specific_name(form, twin), form, binding, scalars + arrays,
                        "integer, optional, intent(out)");
}

// A _c form goes by the plain name, unless only a callback tells them apart. Empty if nothing does, as
// addresses and large counts are of one kind.
std::string generic_name(const Function& form) {
  if (!form.is_large) return form.name;
  bool has_callback = false, has_large_count = false;
  for (const Argument& argument : form.arguments) {
    const ArgumentKind& kind = *argument.kind;
    has_callback |= kind.large_f08.starts_with("procedure");
    has_large_count |= kind.name == "large_count" || (kind.f08 == "integer" && !kind.large_f08.empty());
  }
  if (has_callback) return form.name;
  return has_large_count ? form.name.substr(0, form.name.size() - 2) : "";
}

}  // namespace

std::string f90_interfaces(const Table& table) {
  std::string text;
  for (const Function& form : forms_of(table)) {
    if (!needs_f90_interface(form)) continue;
    std::string declarations;
    for (const Argument& dummy : dummies_of(form)) declarations += f90_declaration(dummy);
    for (const Twin twin : {Twin::mpi, Twin::pmpi})
      text += interface_body(prefix_of(form, twin) + form.name, form, "", declarations, "integer");
  }
  return text;
}

std::string f08_interfaces(const Table& table) {
  std::map<std::string, std::string> generics;
  for (const Function& form : forms_of(table)) {
    const std::string name = generic_name(form);
    if (!is_in_f08(form) || form.traits.external || name.empty()) continue;
    for (const Twin twin : {Twin::mpi, Twin::pmpi})
      generics[prefix_of(form, twin) + name] += specific_procedure(form, twin);
  }
  std::string text;
  for (const auto& [name, specifics] : generics)
    text += fmt::format("  interface {}\n{}  end interface\n", name, specifics);
  return text;
}

std::string handle_types() {
  std::string text;
  for (const ArgumentKind& kind : all_kinds()) {
    if (!kind.is_handle) continue;
    text += fmt::format("  type, bind(c) :: {}\n    integer(c_int) :: MPI_VAL\n  end type\n", kind.c);
    for (const auto& [symbol, word] : {std::pair("==", "eq"), std::pair("/=", "ne")}) {
      text += fmt::format(
          "  interface operator({0})\n    elemental logical function {1}_{2}_f08(a, b)\n      import\n"
          "      type({1}), intent(in) :: a, b\n    end function\n  end interface\n  private :: "
          "{1}_{2}_f08\n",
          symbol, kind.c, word);
    }
  }
  return text;
}

}  // namespace plait::generator
