#include "api/generator/fortran_wrappers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace plait::generator {
namespace {

bool is_written_by_hand(const Function& form) { return form.traits.own_wrapper || form.traits.fortran_only; }

std::string upper_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::toupper(letter); });
  return text;
}

struct Parameter {
  std::string type;
  std::string name;
};

// Fortran passes everything by address, and the lengths of strings after all else.
std::vector<Parameter> wrapper_parameters(const Function& form) {
  std::vector<Parameter> parameters;
  for (const Argument& argument : form.arguments)
    if (argument.kind->is_in_fortran()) parameters.push_back({argument.kind->pointee + "*", argument.name});
  if (has_ierror(form)) parameters.push_back({"MPI_Fint*", "ierror"});
  for (const Argument& argument : form.arguments)
    if (argument.has_characters()) parameters.push_back({"Length", argument.name + "_length"});
  return parameters;
}

// `pattern` makes the text of a parameter from its type and its name.
std::string parameter_list(const Function& form, std::string_view pattern) {
  std::vector<std::string> parts;
  for (const auto& [type, name] : wrapper_parameters(form))
    parts.push_back(fmt::format(fmt::runtime(pattern), type, name));
  return join(parts, ", ");
}

// Compilers spell an external name in one of four ways.
std::string spellings(const Function& form) {
  std::vector<std::string> names = form.traits.aliases, aliases;
  names.insert(names.begin(), form.name);
  for (const std::string& name : names) {
    for (const char* prefix : {"", "p"}) {
      const std::string lower = prefix + lower_case(form.prefix() + name);
      for (const std::string& spelling : {lower, lower + "_", lower + "__", upper_case(lower)})
        aliases.push_back(fmt::format("PLAIT_ALIAS({}, fortran_{})", spelling, lower_case(form.name)));
    }
  }
  return join(aliases, " ");
}

// What the conversion of an argument needs besides the argument.
std::string further_inputs(const Function& form, const Argument& argument) {
  if (argument.is_string()) return fmt::format(", {}_length", argument.name);
  if (argument.kind->name.ends_with("attribute") && argument.is_written())
    return fmt::format(", {}, {}", form.argument_of_kind("keyval")->name,
                       form.argument_of_kind("logical")->name);
  if (!argument.is_array() || argument.kind->converts_both_ways) return "";
  // A length that the call writes is read only afterwards.
  const Argument* length = form.argument_named(argument.length);
  return fmt::format(", {}{}", length != nullptr && !length->is_written() ? "*" : "", argument.length);
}

std::string value_for_c(const Function& form, const Argument& argument) {
  const ArgumentKind& kind = *argument.kind;
  if (!kind.is_in_fortran()) return "{}";
  const bool is_array = argument.is_array();
  const bool is_written = is_array ? argument.is_written() : argument.is_writable_in_c();
  const std::string inputs = argument.name + further_inputs(form, argument);
  const char* written = is_written && !kind.converts_both_ways ? "written_" : "";
  if (kind.is_handle) return fmt::format("{}handles<kind::{}>({})", written, kind.name, inputs);
  if (!kind.conversion.empty()) return fmt::format("as_{}{}({})", written, kind.conversion, inputs);
  return is_written || is_array || kind.passing != Passing::value ? argument.name : "*" + argument.name;
}

std::string call_of_c(const Function& form) {
  std::vector<std::string> values;
  for (const Argument& argument : form.arguments)
    if (argument.kind->name != "varargs") values.push_back(value_for_c(form, argument));
  const char* use = has_ierror(form) ? "*ierror = " : form.result != nullptr ? "return " : "";
  return fmt::format("{}P{}({});", use, form.full_name(), join(values, ", "));
}

// A conversion may need memory, and no exception may reach Fortran.
std::string wrapper(const Function& form, std::string statement) {
  if (has_ierror(form) && !form.traits.fortran_only) {
    const Argument* comm = form.argument_of_kind("comm");
    statement =
        fmt::format("try {{ {} }} catch (const std::bad_alloc&) {{ *ierror = report_no_memory({}); }}",
                    statement, comm != nullptr && comm->direction != Direction::out ? comm->name : "nullptr");
  }
  return fmt::format("extern \"C\" {} fortran_{}({}) {{ {} }} {}", form.result ? form.result->c : "void",
                     lower_case(form.name), parameter_list(form, "{} {}"), statement, spellings(form));
}

}  // namespace

std::string fortran_wrappers(const Table& table) {
  std::string text;
  for (const Function& form : forms_of(table))
    if (is_in_f90(form) && !is_written_by_hand(form)) text += wrapper(form, call_of_c(form)) + "\n";
  return text;
}

std::string own_wrapper_heads(const Table& table) {
  std::string text;
  for (const Function& form : forms_of(table)) {
    if (!is_in_f90(form) || !is_written_by_hand(form)) continue;
    const std::string head =
        fmt::format("static void body_of_{}({})", form.name, parameter_list(form, "[[maybe_unused]] {} {}"));
    const std::string call = fmt::format("body_of_{}({});", form.name, parameter_list(form, "{1}"));
    text += fmt::format("#define PLAIT_FORTRAN_{0} {1}; {2} {1}\n", form.name, head, wrapper(form, call));
  }
  return text;
}

}  // namespace plait::generator
