#include "api/generator/fortran_wrappers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "api/generator/call_plans.hpp"
#include "base/text.hpp"

namespace plait::generator {
namespace {

bool is_written_by_hand(const Function& form) { return form.traits.own_wrapper || form.traits.fortran_only; }

struct Parameter {
  std::string type;
  std::string name;
};
using Parameters = std::vector<Parameter>;

// Fortran passes everything by address, and the lengths of strings after all else.
Parameters parameters_of(const Function& form, bool with_ierror = true) {
  Parameters parameters;
  for (const Argument& argument : form.arguments) {
    const ArgumentKind& kind = *argument.kind;
    const std::string pointee = kind.pointee == kind.c ? argument.c_type(form.is_large) : kind.pointee;
    if (kind.is_in_fortran()) parameters.push_back({pointee + "*", argument.name});
  }
  if (with_ierror && has_ierror(form)) parameters.push_back({"MPI_Fint*", "ierror"});
  for (const Argument& argument : form.arguments)
    if (argument.has_characters()) parameters.push_back({"Length", argument.name + "_length"});
  return parameters;
}

// A wrapper is told whether to call MPI_Name or PMPI_Name.
Parameters with_c_function(const Function& form, Parameters parameters) {
  if (!form.traits.fortran_only)
    parameters.insert(parameters.begin(), {fmt::format("decltype(&{})", form.full_name()), "c_function"});
  return parameters;
}

// `pattern` makes the text of a parameter from its type and its name.
std::string listed(const Parameters& parameters, std::string_view pattern) {
  std::vector<std::string> parts;
  for (const auto& [type, name] : parameters) parts.push_back(fmt::format(fmt::runtime(pattern), type, name));
  return join(parts, ", ");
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

std::string value_for_c(const Function& form, const Argument& argument, bool is_for_f08) {
  const ArgumentKind& kind = *argument.kind;
  if (!kind.is_in_fortran()) return "{}";
  const bool is_array = argument.is_array();
  const bool is_written = is_array ? argument.is_written() : argument.is_writable_in_c();
  const std::string inputs = argument.name + further_inputs(form, argument);
  const char* written = is_written && !kind.converts_both_ways ? "written_" : "";
  if (kind.is_handle) return fmt::format("{}handles<kind::{}>({})", written, kind.name, inputs);
  if (is_for_f08 && !kind.f08_conversion.empty())
    return fmt::format("as_{}({})", kind.f08_conversion, inputs);
  const char* large = form.is_large && !kind.large_c.empty() ? "large_" : "";
  if (!kind.conversion.empty()) return fmt::format("as_{}{}{}({})", written, large, kind.conversion, inputs);
  return is_written || is_array || kind.passing != Passing::value ? argument.name : "*" + argument.name;
}

std::string call_in_wrapper(const Function& form, bool is_for_f08) {
  if (is_written_by_hand(form))
    return fmt::format("own_{}({})", form.name,
                       listed(with_c_function(form, parameters_of(form, false)), "{1}"));
  std::vector<std::string> values;
  for (const Argument& argument : form.arguments)
    if (argument.kind->name != "varargs") values.push_back(value_for_c(form, argument, is_for_f08));
  return fmt::format("c_function({})", join(values, ", "));
}

bool may_need_memory(const Function& form) {
  return form.traits.own_wrapper || std::ranges::any_of(form.arguments, [](const Argument& argument) {
           const ArgumentKind& kind = *argument.kind;
           return argument.is_string() || kind.name.ends_with("attribute") ||
                  (argument.is_array() && (kind.is_handle || kind.name == "int_aint"));
         });
}

// No exception of a conversion may reach Fortran.
std::string wrapper_statement(const Function& form, bool is_for_f08) {
  const std::string call = call_in_wrapper(form, is_for_f08);
  if (!has_ierror(form)) return (form.result != nullptr ? "return " : "") + call + ";";
  if (!may_need_memory(form)) return fmt::format("give_code(ierror, {});", call);
  const Argument* comm = form.argument_of_kind("comm");
  return fmt::format(
      "try {{ give_code(ierror, {}); }} catch (const std::bad_alloc&) {{ give_code(ierror, "
      "report_no_memory({})); }}",
      call, comm != nullptr && comm->direction != Direction::out ? comm->name : "nullptr");
}

// A function that has only the given symbols; nothing if there are none.
std::string exported(const Function& form, const std::string& name, const Parameters& parameters,
                     const std::string& statement, const Symbols& symbols) {
  if (symbols.empty()) return "";
  std::string text = fmt::format("extern \"C\" {} {}({}) {{ {} }}", form.result ? form.result->c : "void",
                                 name, listed(parameters, "{} {}"), statement);
  for (const std::string& symbol : symbols) text += fmt::format(" PLAIT_ALIAS({}, {})", symbol, name);
  return text + "\n";
}

Symbols joined(Symbols first, const Symbols& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// All that one library has for one form, for mpi_f08, for the older bindings, or for both.
struct WrapperWriter {
  std::string text() const {
    if (form.traits.fortran_only) {
      const Symbols symbols =
          joined(joined(older(Twin::mpi), newer(Twin::mpi)), joined(older(Twin::pmpi), newer(Twin::pmpi)));
      return exported(form, "fortran_" + name, parameters, wrapper_statement(form, false), symbols);
    }
    if (older(Twin::mpi).empty() && newer(Twin::mpi).empty()) return "";
    std::string text = wrapper() + address_entry(Twin::mpi) + address_entry(Twin::pmpi);
    if (has_descriptors()) text += plan() + descriptor_entry(Twin::mpi) + descriptor_entry(Twin::pmpi);
    return text;
  }

  Symbols older(Twin twin) const { return is_for_f90 ? f90_symbols(form, twin, interface) : Symbols{}; }
  Symbols newer(Twin twin) const { return is_for_f08 ? f08_symbols(form, twin, interface) : Symbols{}; }
  bool has_descriptors() const { return passes_descriptors(form, interface) && !newer(Twin::mpi).empty(); }
  std::string c_function(Twin twin) const { return prefix_of(form, twin) + form.name; }
  std::string entry_name(Twin twin) const { return (twin == Twin::pmpi ? "fortran_p_" : "fortran_") + name; }

  std::string wrapper() const {
    return fmt::format("static {} call_{}({}) {{ {} }}\n", form.result ? form.result->c : "void", name,
                       listed(with_c_function(form, parameters), "{} {}"),
                       wrapper_statement(form, !is_for_f90));
  }

  std::string address_entry(Twin twin) const {
    const std::string call = fmt::format("return call_{}({}{});", name, c_function(twin),
                                         parameters.empty() ? "" : ", " + listed(parameters, "{1}"));
    return exported(form, entry_name(twin), parameters, call,
                    has_descriptors() ? older(twin) : joined(older(twin), newer(twin)));
  }

  // A profiling tool in Fortran replaces the standard's specific procedure, which is not BIND(C).
  std::string plan() const {
    const bool is_native = interface == Interface::standard;
    const std::string tool = lower_case(specific_name(form, Twin::mpi)) + "_";
    return fmt::format("{}static constexpr CallPlan plan_{}{{{}{}}};\n",
                       is_native ? fmt::format("PLAIT_OF_A_TOOL({}) ", tool) : "", name, call_plan(form),
                       is_native ? ", .tool = " + tool : "");
  }

  // A string has a descriptor too if the procedure is BIND(C).
  std::string descriptor_entry(Twin twin) const {
    Parameters words = parameters;
    if (interface == Interface::standard)
      std::erase_if(words, [](const Parameter& parameter) { return parameter.type == "Length"; });
    for (Parameter& word : words) word.type = "void*";
    const bool is_for_tool = interface == Interface::standard && twin == Twin::mpi;
    const std::string call =
        fmt::format("Arguments arguments{{{0}}}; {1}(plan_{2}, erased(call_{2}), erased({3}), arguments);",
                    listed(words, "{1}"), is_for_tool ? "call_tool_or_wrapper" : "call_with_descriptors",
                    name, c_function(twin));
    return exported(form, entry_name(twin) + "_f08ts", words, call, newer(twin));
  }

  const Function& form;
  Interface interface;
  bool is_for_f90 = true;
  bool is_for_f08 = true;
  std::string name = lower_case(form.name) + (is_for_f90 ? "" : "_f08");
  Parameters parameters = parameters_of(form);
};

}  // namespace

std::string fortran_wrappers(const Table& table, Interface interface) {
  std::string text;
  for (const Function& form : forms_of(table)) {
    const auto converts_alike = [](const Argument& argument) {
      return argument.kind->f08_conversion.empty();
    };
    if (std::ranges::all_of(form.arguments, converts_alike)) {
      text += WrapperWriter{form, interface}.text();
    } else {
      text += WrapperWriter{.form = form, .interface = interface, .is_for_f08 = false}.text();
      text += WrapperWriter{.form = form, .interface = interface, .is_for_f90 = false}.text();
    }
  }
  return text;
}

std::string own_wrapper_heads(const Table& table) {
  std::string text;
  for (const Function& form : forms_of(table)) {
    if (form.traits.c_only || !is_written_by_hand(form)) continue;
    const std::string head =
        fmt::format("{} own_{}({})", has_ierror(form) ? "int" : "void", form.name,
                    listed(with_c_function(form, parameters_of(form, false)), "[[maybe_unused]] {} {}"));
    text += fmt::format("{1};\n#define PLAIT_FORTRAN_{0} {1}\n", form.name, head);
  }
  return text;
}

}  // namespace plait::generator
