#include "api/generator/table.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <sstream>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace plait::generator {
namespace {

// A line of the table, joined with the indented ones after it.
struct Entry {
  int line;
  std::string text;
};

std::vector<Entry> entries_of(std::string_view text) {
  std::vector<Entry> entries;
  std::istringstream lines{std::string(text)};
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    const std::string content(trim(line.substr(0, line.find('#'))));
    if (content.empty()) continue;
    if (line.starts_with(' ') && !entries.empty())
      entries.back().text += ' ' + content;
    else
      entries.push_back({number, content});
  }
  return entries;
}

// Where `wanted` first stands outside square brackets, or npos.
std::size_t find_outside_brackets(std::string_view text, char wanted) {
  bool is_inside = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == wanted && !is_inside) return at;
    if (text[at] == '[' || text[at] == ']') is_inside = text[at] == '[';
  }
  return text.npos;
}

std::string checked_name(std::string_view name) {
  const auto is_allowed = [](unsigned char letter) { return std::isalnum(letter) || letter == '_'; };
  if (name.empty() || !std::ranges::all_of(name, is_allowed)) fail("'{}' is not a name", name);
  return std::string(name);
}

Reach parse_reach(std::string_view text) {
  static const std::set<std::string> blocks = {"peers", "sources", "destinations", "group", "share"};
  Reach reach;
  for (const std::string& word : split(text, " ")) {
    if (blocks.contains(word))
      reach.blocks = word;
    else if (word == "root" || word == "leaves")
      reach.users = word;
    else if (word == "bytes")
      reach.counts_bytes = true;
    else
      fail("'{}' says nothing about a buffer", word);
  }
  return reach;
}

// [in|out|inout] [async] [mutable] KIND [NAME] [[LENGTH]]
Argument parse_argument(std::string_view text) {
  Argument argument;
  const std::size_t bracket = text.find('[');
  if (bracket != text.npos) {
    if (text.ends_with(']')) argument.length = trim(text.substr(bracket + 1, text.size() - bracket - 2));
    if (argument.length.empty()) fail("'{}' must end with a length in brackets, or with [*]", text);
  }
  std::vector<std::string> words = split(text.substr(0, bracket), " ");
  const auto take = [&](std::string_view word) {
    if (words.empty() || words.front() != word) return false;
    words.erase(words.begin());
    return true;
  };
  if (!take("in"))
    argument.direction = take("out") ? Direction::out : take("inout") ? Direction::inout : Direction::in;
  argument.is_asynchronous = take("async");
  argument.is_mutable = take("mutable");
  if (words.empty() || words.size() > 2)
    fail("'{}' is not an argument: [in|out|inout] [async] [mutable] KIND [NAME]", text);
  argument.kind = &kind_named(words.front());
  argument.name = checked_name(words.back());
  if (argument.kind->name == "buffer") argument.reach = parse_reach(std::exchange(argument.length, ""));
  return argument;
}

std::vector<Argument> parse_arguments(std::string_view text) {
  std::vector<Argument> arguments;
  if (trim(text).empty()) return arguments;
  for (std::size_t comma = 0; comma != text.npos; text.remove_prefix(comma + 1)) {
    comma = find_outside_brackets(text, ',');
    arguments.push_back(parse_argument(trim(text.substr(0, comma))));
  }
  return arguments;
}

void add_trait(Traits& traits, const std::string& word) {
  static const std::map<std::string, bool Traits::*> flags = {{"collective", &Traits::collective},
                                                              {"c_only", &Traits::c_only},
                                                              {"fortran_only", &Traits::fortran_only},
                                                              {"no_f08", &Traits::no_f08},
                                                              {"no_ierror", &Traits::no_ierror},
                                                              {"own_wrapper", &Traits::own_wrapper},
                                                              {"external", &Traits::external},
                                                              {"extension", &Traits::extension},
                                                              {"copies_sections", &Traits::copies_sections}};
  constexpr std::string_view alias = "alias=";
  if (word.starts_with(alias))
    traits.aliases.push_back(checked_name(word.substr(alias.size())));
  else if (flags.contains(word))
    traits.*flags.at(word) = true;
  else
    fail("'{}' is no trait of a function", word);
}

// [TITLE] TRAIT...
// The result is what the chapter's functions start from.
Function parse_chapter(std::string_view text) {
  const std::size_t end = text.find(']');
  if (end == text.npos) fail("the chapter's title has no closing bracket");
  Function blank{.chapter = std::string(text.substr(1, end - 1))};
  for (const std::string& word : split(text.substr(end + 1), " ")) add_trait(blank.traits, word);
  return blank;
}

// NAME(ARGUMENT, ...) [-> KIND] TRAIT...
Function parse_function(std::string_view text, Function function) {
  const std::size_t open = text.find('('), close = find_outside_brackets(text, ')');
  if (close == text.npos || close < open) fail("expected NAME(ARGUMENT, ...), with every bracket closed");
  function.name = checked_name(text.substr(0, open));
  function.is_large = function.name.ends_with("_c");
  function.arguments = parse_arguments(text.substr(open + 1, close - open - 1));
  const std::vector<std::string> words = split(text.substr(close + 1), " ");
  const bool has_result = words.size() >= 2 && words[0] == "->";
  if (has_result) function.result = &kind_named(words[1]);
  for (const std::string& word : std::span(words).subspan(has_result ? 2 : 0))
    add_trait(function.traits, word);
  return function;
}

void check_length(const Function& function, const Argument& argument) {
  const std::string& length = argument.length;
  const ArgumentKind& kind = *argument.kind;
  if (length.empty()) {
    if (argument.is_string() && argument.is_written()) fail("the string {} needs a length", argument.name);
    return;
  }
  if (kind.passing != Passing::value && !argument.is_string())
    fail("{} cannot have a length, being of kind {}", argument.name, kind.name);
  if (length == "*") {
    const bool is_converted = kind.is_handle || !(kind.conversion.empty() || kind.converts_both_ways);
    if (is_converted && argument.is_array() && !function.traits.c_only)
      fail("{} needs a known length, since Fortran converts each entry", argument.name);
    return;
  }
  if (length.starts_with("MPI_")) return;
  const std::size_t call = length.find('(');
  for (const std::string& name : split(call == length.npos ? length : length.substr(call), "(,)")) {
    if (function.argument_named(name) == nullptr)
      fail("the length of {} names '{}', which is no argument", argument.name, name);
  }
}

void check(const Function& function) {
  if (function.chapter.empty()) fail("{} stands before the first [chapter]", function.name);
  for (const Argument& argument : function.arguments) {
    if (function.argument_named(argument.name) != &argument)
      fail("two arguments are named {}", argument.name);
    check_length(function, argument);
    if (argument.kind->name.ends_with("attribute") && argument.is_written() &&
        (!function.argument_of_kind("keyval") || !function.argument_of_kind("logical")))
      fail("{} needs a keyval and a logical beside it", argument.name);
  }
  if (function.traits.collective && (function.arguments.empty() || function.arguments.back().name != "comm"))
    fail("the last argument of a collective must be comm");
}

// The form of a collective that returns before the operation ends.
Function started_form(Function form, Manner manner) {
  form.manner = manner;
  for (Argument& argument : form.arguments)
    argument.is_asynchronous = argument.is_array() || argument.kind->name == "buffer";
  if (manner == Manner::persistent) {
    form.name += "_init";
    form.arguments.push_back(parse_argument("info"));
  } else {
    form.name = "I" + lower_case(form.name);
  }
  form.arguments.push_back(parse_argument("out request"));
  return form;
}

}  // namespace

const Argument* Function::argument_named(std::string_view argument) const {
  const auto found = std::ranges::find(arguments, argument, &Argument::name);
  return found == arguments.end() ? nullptr : &*found;
}

const Argument* Function::argument_of_kind(std::string_view kind) const {
  const auto found = std::ranges::find_if(arguments, [&](auto& each) { return each.kind->name == kind; });
  return found == arguments.end() ? nullptr : &*found;
}

Table parse_table(std::string_view text, std::string_view path) {
  Table table;
  Function blank;
  std::set<std::string> names;
  for (const Entry& entry : entries_of(text)) {
    try {
      if (entry.text.starts_with('[')) {
        blank = parse_chapter(entry.text);
        continue;
      }
      check(table.emplace_back(parse_function(entry.text, blank)));
      for (const Function& form : forms_of(table.back()))
        if (!names.insert(form.name).second) fail("{} is in the table already", form.name);
    } catch (const Error& error) {
      fail("{}:{}: {}", path, entry.line, error.what());
    }
  }
  return table;
}

std::vector<Function> forms_of(const Function& entry) {
  std::vector<Function> manners = {entry};
  if (entry.traits.collective) {
    manners.push_back(started_form(entry, Manner::nonblocking));
    manners.push_back(started_form(entry, Manner::persistent));
  }
  if (std::ranges::all_of(entry.arguments, [](auto& each) { return each.kind->large_c.empty(); }))
    return manners;
  std::vector<Function> forms;
  for (Function& form : manners) {
    forms.push_back(form);
    form.name += "_c";
    form.is_large = true;
    forms.push_back(form);
  }
  return forms;
}

std::vector<Function> forms_of(const Table& table) {
  std::vector<Function> forms;
  for (const Function& entry : table) std::ranges::move(forms_of(entry), std::back_inserter(forms));
  return forms;
}

}  // namespace plait::generator
