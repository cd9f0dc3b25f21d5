#include "api/generator/c_binding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace plait::generator {
namespace {

bool is_variadic(const Argument& argument) { return argument.kind->name == "varargs"; }

std::string c_parameter(const Argument& argument, const std::string& type) {
  const char* constant = argument.is_writable_in_c() ? "" : "const ";
  if (is_variadic(argument)) return type;
  if (argument.kind->passing == Passing::address)
    return fmt::format("{}{}* {}", constant, type, argument.name);
  if (argument.is_array())
    return fmt::format("{}{} {}{}", constant, type, argument.name, argument.kind->c_brackets);
  const bool is_pointer = argument.kind->passing == Passing::value && argument.is_writable_in_c();
  return fmt::format("{}{} {}", type, is_pointer ? "*" : "", argument.name);
}

std::string c_parameters(const Function& form) {
  std::vector<std::string> parameters;
  parameters.reserve(form.arguments.size());
  for (const Argument& argument : form.arguments)
    parameters.push_back(c_parameter(argument, argument.c_type(form.is_large)));
  return parameters.empty() ? "void" : join(parameters, ", ");
}

std::string c_result(const Function& function) { return function.result ? function.result->c : "int"; }

std::string profiling_prototype(const Function& form) {
  return fmt::format("{} P{}({})", c_result(form), form.full_name(), c_parameters(form));
}

// The text of each form that C has, with a comment where a chapter starts.
std::string by_chapter(const Table& table, std::string (*text_of)(const Function&)) {
  std::string text, chapter;
  for (const Function& form : forms_of(table)) {
    const std::string part = form.traits.fortran_only ? "" : text_of(form);
    if (part.empty()) continue;
    if (std::exchange(chapter, form.chapter) != form.chapter) text += fmt::format("\n/* {} */\n", chapter);
    text += part;
  }
  return text;
}

// The arguments that an entry's body takes by name. A collective's comm is in its Invocation.
std::span<const Argument> body_arguments(const Function& entry) {
  const bool drops_last =
      entry.traits.collective || (!entry.arguments.empty() && is_variadic(entry.arguments.back()));
  return std::span(entry.arguments).first(entry.arguments.size() - (drops_last ? 1 : 0));
}

std::string body_head(const Function& entry, bool has_large_form) {
  std::string parameters =
      entry.traits.collective ? "const Invocation& invocation" : "[[maybe_unused]] const char* function";
  for (const Argument& argument : body_arguments(entry)) {
    const ArgumentKind& kind = *argument.kind;
    const std::string type = kind.large_c.empty()
                                 ? kind.c
                                 : fmt::format("std::conditional_t<is_large, {}, {}>", kind.large_c, kind.c);
    parameters += ", " + c_parameter(argument, type);
  }
  return fmt::format("{}[[gnu::always_inline]] static inline {} body_of_{}({})",
                     has_large_form ? "template <bool is_large> " : "", c_result(entry), entry.name,
                     parameters);
}

const char* invocation_of(const Function& form) {
  if (!form.traits.collective) return "__func__";
  if (form.manner == Manner::blocking) return "{__func__, comm}";
  if (form.manner == Manner::nonblocking) return "{__func__, comm, coll::Form::nonblocking, request}";
  return "{__func__, comm, coll::Form::persistent, request, info}";
}

// MPI_Name is a weak alias of PMPI_Name, so that a profiler can replace it.
std::string entry_point(const Function& entry, const Function& form, bool has_large_form) {
  std::string arguments = invocation_of(form);
  for (const Argument& argument : body_arguments(entry)) arguments += ", " + argument.name;
  return fmt::format(
      "  extern \"C\" [[gnu::visibility(\"default\")]] {} {{ return body_of_{}{}({}); }} \\\n"
      "  extern \"C\" [[gnu::visibility(\"default\"), gnu::weak, gnu::alias(\"P{}\")]] {}; \\\n",
      profiling_prototype(form), entry.name, has_large_form ? fmt::format("<{}>", form.is_large) : "",
      arguments, form.full_name(), c_prototype(form));
}

}  // namespace

std::string c_prototype(const Function& form) {
  return fmt::format("{} {}({})", c_result(form), form.full_name(), c_parameters(form));
}

std::string c_prototypes(const Table& table) {
  return "/* Declares every MPI function and its PMPI twin. An mpi.h includes this after its types. */\n" +
         by_chapter(table, [](const Function& form) {
           return fmt::format("{};\n{};\n", c_prototype(form), profiling_prototype(form));
         });
}

std::string function_list(const Table& table) {
  return "/* The MPI functions that Plait implements, each as PLAIT_MPI_FUNCTION(result, name, "
         "(parameters)).\n"
         " * Whoever includes this list defines that macro, and PLAIT_MPIX_FUNCTION to get the extensions "
         "too. */\n" +
         by_chapter(table, [](const Function& form) {
           const std::string macro = fmt::format("PLAIT_{}FUNCTION", form.prefix());
           const std::string line =
               fmt::format("{}({}, {}, ({}))\n", macro, c_result(form), form.name, c_parameters(form));
           return form.traits.extension ? fmt::format("#ifdef {}\n{}#endif\n", macro, line) : line;
         });
}

std::string entry_points(const Table& table) {
  std::string text;
  for (const Function& entry : table) {
    if (entry.traits.fortran_only) continue;
    const std::vector<Function> forms = forms_of(entry);
    const bool has_large_form = forms.back().is_large && !entry.is_large;
    const std::string head = body_head(entry, has_large_form);
    text += fmt::format("#define PLAIT_API_{} \\\n  {}; \\\n", entry.name, head);
    for (const Function& form : forms) text += entry_point(entry, form, has_large_form);
    text += fmt::format("  {}\n\n", head);
  }
  return text;
}

}  // namespace plait::generator
