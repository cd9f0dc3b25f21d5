#include "api/generator/call_plans.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace plait::generator {
namespace {

// No function with a buffer has an argument that only C has, so these are also Fortran's positions.
std::ptrdiff_t position_of(const Function& form, const Argument& argument) {
  return &argument - form.arguments.data();
}

// Nothing if there is no such argument.
std::string position_field(const char* field, const Function& form, const Argument* argument) {
  return argument != nullptr ? fmt::format(".{} = {}, ", field, position_of(form, *argument)) : "";
}

std::string numbers_field(const char* field, const Function& form, const Argument* argument) {
  if (argument == nullptr) return "";
  const bool is_wide = !argument->kind->is_handle && argument->c_type(form.is_large) != "int";
  return fmt::format(".{} = {{{}, {}, {}}}, ", field, position_of(form, *argument), is_wide,
                     argument->is_array());
}

bool may_count(const Argument& argument) {
  const std::string& kind = argument.kind->name;
  return kind == "count" || kind == "large_count" || kind == "bytes" || kind == "aint";
}

// A buffer is described by the first count, array of displacements and datatype that follow it.
std::string buffer_plan(const Function& form, const Argument& buffer) {
  const Argument *counts = nullptr, *displacements = nullptr, *datatypes = nullptr;
  for (const Argument& next : std::span(form.arguments).subspan(position_of(form, buffer) + 1)) {
    if (next.kind->name == "datatype") {
      datatypes = buffer.reach.counts_bytes ? nullptr : &next;
      break;
    }
    if (counts == nullptr && may_count(next))
      counts = &next;
    else if (counts != nullptr && next.is_array())
      displacements = &next;
  }
  if (counts != nullptr && counts->is_written()) counts = nullptr;  // the result of MPI_Get_address
  return fmt::format("{{.at = {}, {}{}{}.blocks = Blocks::{}, .users = Users::{}, .is_written = {}}}",
                     position_of(form, buffer), numbers_field("counts", form, counts),
                     numbers_field("displacements", form, displacements),
                     numbers_field("datatypes", form, datatypes), buffer.reach.blocks, buffer.reach.users,
                     buffer.is_written());
}

const char* ending_of(const Function& form) {
  if (form.manner == Manner::persistent) return "persistent_request";
  if (form.argument_of_kind("request") != nullptr) return "request";
  return std::ranges::any_of(form.arguments, &Argument::is_asynchronous) ? "later_call" : "on_return";
}

}  // namespace

std::string call_plan(const Function& form) {
  std::vector<std::string> buffers;
  for (const Argument& argument : form.arguments)
    if (argument.kind->name == "buffer") buffers.push_back(buffer_plan(form, argument));
  std::string positions;
  for (const char* kind : {"comm", "win", "file", "session", "op", "request", "string"})
    positions += position_field(kind, form, form.argument_of_kind(kind));
  for (const char* name : {"root", "partitions"})
    positions += position_field(name, form, form.argument_named(name));
  return fmt::format(
      ".function = \"P{}\", .ending = Ending::{}, .copies_sections = {}, {}.ierror = {}, "
      ".buffer_count = {}, .buffers = {{{}}}",
      form.full_name(), ending_of(form), form.traits.collective || form.traits.copies_sections, positions,
      form.arguments.size(), buffers.size(), join(buffers, ", "));
}

}  // namespace plait::generator
