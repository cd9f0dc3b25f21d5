#include "api/generator/fortran_interfaces.hpp"

#include <fmt/core.h>

#include "api/generator/fortran_wrappers.hpp"
#include "base/error.hpp"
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

std::string f90_declaration(const Argument& argument) {
  const std::string& type = argument.kind->f90;
  if (type.starts_with("type(*)"))
    return fmt::format("      !GCC$ ATTRIBUTES NO_ARG_CHECK :: {0}\n      {1} :: {0}\n", argument.name, type);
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
  if (argument.direction == Direction::in) return ", intent(in)";
  return argument.direction == Direction::out ? ", intent(out)" : ", intent(inout)";
}

std::string f08_declaration(const Function& form, const Argument& argument) {
  const ArgumentKind& kind = *argument.kind;
  const std::string length = f08_length(form, argument);
  std::string type = form.is_large && !kind.large_f08.empty() ? kind.large_f08 : kind.f08;
  if (argument.is_string()) type += fmt::format("(len={})", length);
  return fmt::format("      {}{}{} :: {}{}\n", type, f08_intent(argument),
                     argument.is_asynchronous ? ", asynchronous" : "", argument.name,
                     bounds_of(argument, length));
}

std::vector<Argument> dummies_of(const Function& form) {
  std::vector<Argument> dummies = form.arguments;
  std::erase_if(dummies, [](const Argument& argument) { return !argument.kind->is_in_fortran(); });
  return dummies;
}

// A dummy to a line keeps within Fortran's 132 columns.
std::string subroutine(const std::string& name, const Function& form, const std::string& declarations,
                       std::string_view ierror_type) {
  std::vector<std::string> dummies;
  for (const Argument& dummy : dummies_of(form)) dummies.push_back(dummy.name);
  if (has_ierror(form)) dummies.emplace_back("ierror");
  return fmt::format("    subroutine {}({})\n      import\n{}{}    end subroutine\n", name,
                     join(dummies, ", &\n        "), declarations,
                     has_ierror(form) ? fmt::format("      {} :: ierror\n", ierror_type) : "");
}

std::string constant(const std::string& name, std::string value) {
  if (name.starts_with("MPI_T_") || name.starts_with("MPI_F_")) return "";  // only C has them
  if (value.starts_with("0x")) value = std::to_string(std::stol(value, nullptr, 16));
  if (name.starts_with("MPI_MAX_")) value = std::to_string(std::stol(value) - 1);  // no terminator
  const std::string definition = fmt::format("      parameter ({}={})", name, value);
  if (definition.size() > 72) fail("{}={} is too long for a line of Fortran's fixed form", name, value);
  return fmt::format("      integer {}\n{}\n", name, definition);
}

// Of "#define NAME 7", "#define NAME MPI_OTHER" and "#define NAME ((MPI_Comm)0x100)".
std::string defined_constant(const std::vector<std::string>& words) {
  const bool is_constant = words.size() == 3 || (words.size() == 4 && handle_with_type(words[2]) != nullptr);
  return is_constant ? constant(words[1], words.back()) : "";
}

}  // namespace

std::string f90_interfaces(const Table& table) {
  std::string text;
  for (const Function& form : forms_of(table)) {
    if (!needs_f90_interface(form)) continue;
    std::string declarations;
    for (const Argument& dummy : dummies_of(form)) declarations += f90_declaration(dummy);
    for (const char* prefix : {"", "P"})
      text += subroutine(prefix + form.full_name(), form, declarations, "integer");
  }
  return text;
}

std::string f08_interfaces(const Table& table) {
  std::string text;
  for (const Function& form : forms_of(table)) {
    const Traits& traits = form.traits;
    if (traits.c_only || traits.no_f08 || traits.external || form.result != nullptr) continue;
    // An array's length must be declared before the array.
    std::string scalars, arrays;
    for (const Argument& dummy : dummies_of(form))
      (dummy.length.empty() ? scalars : arrays) += f08_declaration(form, dummy);
    const char* suffix = form.argument_of_kind("buffer") != nullptr ? "_f08ts" : "_f08";
    text += subroutine(form.full_name() + suffix, form, scalars + arrays, "integer, optional, intent(out)");
  }
  return text;
}

std::string fortran_constants(std::string_view mpi_h) {
  std::string text;
  for (const std::string& line : split(mpi_h, "\n")) {
    const std::vector<std::string> words = split(line, " (),");
    if (line.starts_with("#define MPI_") || line.starts_with("#define MPIX_"))
      text += defined_constant(words);
    for (std::size_t at = 1; at + 1 < words.size(); ++at)
      if (words[at] == "=" && words[at - 1].starts_with("MPI_"))
        text += constant(words[at - 1], words[at + 1]);
  }
  return text;
}

}  // namespace plait::generator
