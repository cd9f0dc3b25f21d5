#include "insight/inspect/symbols.hpp"

#include <cxxabi.h>
#include <dwarf.h>
#include <fmt/core.h>

#include "base/secret.hpp"
#include "base/text.hpp"

namespace plait::insight {
namespace {

template <class Value>
using Allocated = std::unique_ptr<Value, void (*)(void*)>;

// A C++ name with these would fill lines, and its file and line tell it apart anyway.
std::string without_types(std::string_view name) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  constexpr std::string_view keyword = "operator";
  std::string plain;
  for (int depth = 0; !name.empty();) {
    std::size_t length = 1;
    if (name.starts_with(anonymous)) {
      length = anonymous.size();
    } else if (name.starts_with(" const")) {
      length = 6;
    } else if (name.starts_with(keyword)) {
      const bool is_call = name.substr(keyword.size()).starts_with("()");
      length = is_call ? keyword.size() + 2
                       : std::min(name.find_first_not_of("<>=- ", keyword.size()), name.size());
      if (depth == 0) plain += trim(name.substr(0, length));
      if (depth == 0 && name.substr(keyword.size()).starts_with(' ')) plain += ' ';  // as in "operator new"
    } else if (name[0] == '<' || name[0] == '(') {
      ++depth;
    } else if (name[0] == '>' || name[0] == ')') {
      depth = std::max(depth - 1, 0);
    } else if (depth == 0) {
      name[0] == ' ' ? plain.clear() : plain.push_back(name[0]);  // a space ends the result's type
    }
    name.remove_prefix(length);
  }
  return plain;
}

// Also without a version, or a compiler's suffix such as .cold.
std::string readable_name(std::string name) {
  constexpr std::size_t longest = 120;
  name.resize(std::min(name.find_first_of(".@", 1), name.size()));
  const Allocated<char> demangled(
      name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr) : nullptr,
      std::free);
  if (std::string plain = without_types(demangled ? demangled.get() : name); !plain.empty()) name = plain;
  return name.size() > longest ? name.substr(0, longest) + "..." : name;
}

bool find_unit(Dwarf* dwarf, Dwarf_Addr address, Dwarf_Die& unit) {
  if (dwarf_addrdie(dwarf, address, &unit) != nullptr) return true;
  // clang writes no table of addresses.
  for (Dwarf_CU* each = nullptr;
       dwarf_get_units(dwarf, each, &each, nullptr, nullptr, &unit, nullptr) == 0;) {
    if (dwarf_haspc(&unit, address) > 0) return true;
  }
  return false;
}

std::string source_line(const char* file, Dwarf_Word line) {
  return fmt::format("{}:{}", file != nullptr ? file : "?", line);
}

std::string place_of_inlined_call(Dwarf_Die& unit, Dwarf_Die& call) {
  const auto number = [&](unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(&call, name, &attribute), &value);
    return value;
  };
  Dwarf_Files* files = nullptr;
  dwarf_getsrcfiles(&unit, &files, nullptr);
  return source_line(dwarf_filesrc(files, number(DW_AT_call_file), nullptr, nullptr),
                     number(DW_AT_call_line));
}

// The innermost first.
std::vector<Dwarf_Die> inlined_calls_at(Dwarf_Die& unit, Dwarf_Addr address) {
  Dwarf_Die* scopes = nullptr;
  if (dwarf_getscopes(&unit, address, &scopes) <= 0) return {};
  // Those go on with the scopes of an inlined function's definition, and not with those of its caller.
  Dwarf_Die innermost = *Allocated<Dwarf_Die>(scopes, std::free);
  const int count = dwarf_getscopes_die(&innermost, &scopes);
  if (count <= 0) return {};
  const Allocated<Dwarf_Die> owner(scopes, std::free);
  std::vector<Dwarf_Die> calls;
  for (Dwarf_Die& scope : std::span(scopes, count)) {
    if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine) calls.push_back(scope);
  }
  return calls;
}

// Empty without debug information.
Stack source_lines(Dwfl_Module* module, Dwarf_Addr address, const std::string& function) {
  Dwarf_Addr bias = 0;
  Dwarf* dwarf = dwfl_module_getdwarf(module, &bias);
  Dwarf_Die unit;
  if (dwarf == nullptr || !find_unit(dwarf, address - bias, unit)) return {};
  Dwarf_Line* line = dwarf_getsrc_die(&unit, address - bias);
  int number = 0;
  if (dwarf_lineno(line, &number) != 0) return {};
  std::string place = source_line(dwarf_linesrc(line, nullptr, nullptr), number);
  Stack lines;
  for (Dwarf_Die& call : inlined_calls_at(unit, address - bias)) {
    const char* name = dwarf_diename(&call);
    lines.push_back(fmt::format("{} at {}", name != nullptr ? readable_name(name) : "?", place));
    place = place_of_inlined_call(unit, call);
  }
  lines.push_back(fmt::format("{} at {}", function.empty() ? "?" : function, place));
  return lines;
}

}  // namespace

std::string build_id_of(Dwfl_Module* module) {
  const unsigned char* bytes = nullptr;
  GElf_Addr address = 0;
  const int size = dwfl_module_build_id(module, &bytes, &address);
  return size > 0 ? to_hex(std::as_bytes(std::span(bytes, size))) : "";
}

std::string module_and_offset(const Frame& frame) {
  return fmt::format("{}{}{:#x}", frame.module, frame.module.empty() ? "" : "+", frame.offset);
}

Dwfl_Module* Symbols::module_of(const Frame& frame) {
  static constexpr Dwfl_Callbacks callbacks{.find_debuginfo = dwfl_standard_find_debuginfo};
  const std::string key = frame.module + frame.build_id;
  if (const auto known = modules_.find(key); known != modules_.end()) return known->second.handle;
  DwflSession session(dwfl_begin(&callbacks), dwfl_end);
  Dwfl_Module* module = dwfl_report_elf(session.get(), frame.module.c_str(), frame.file.c_str(), -1, 0, true);
  dwfl_report_end(session.get(), nullptr, nullptr);
  // The program may have been rebuilt since it started, or have run in a container.
  if (module != nullptr && !frame.build_id.empty() && build_id_of(module) != frame.build_id) module = nullptr;
  modules_.emplace(key, Module{std::move(session), module});
  return module;
}

std::string Symbols::function_at(const Frame& frame) {
  Dwfl_Module* module = module_of(frame);
  if (module == nullptr) return "";
  const auto [entry, is_new] = functions_.try_emplace({module, frame.offset});
  if (!is_new) return entry->second;
  GElf_Off offset = 0;
  GElf_Sym symbol{};
  const char* name = dwfl_module_addrinfo(module, frame.offset, &offset, &symbol, nullptr, nullptr, nullptr);
  if (name != nullptr && offset < symbol.st_size) entry->second = readable_name(name);
  return entry->second;
}

Stack Symbols::describe(const Frame& frame) {
  Dwfl_Module* module = module_of(frame);
  if (module == nullptr) return {module_and_offset(frame)};
  Stack& lines = lines_[{module, frame.offset}];
  if (!lines.empty()) return lines;
  const std::string function = function_at(frame);
  lines = source_lines(module, frame.offset, function);
  if (lines.empty()) lines = {(function.empty() ? "" : function + " in ") + module_and_offset(frame)};
  return lines;
}

}  // namespace plait::insight
