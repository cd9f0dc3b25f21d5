#include "launcher/plan/hosts/host_file.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/list_file.hpp"
#include "base/text.hpp"
#include "launcher/plan/hosts/node_list.hpp"
#include "launcher/plan/limits.hpp"
#include "launcher/plan/wording.hpp"

namespace plait {
namespace {

// `[user@]name[:slots] [key=value ...]`, where the name may hold ranges.
struct HostEntry {
  std::string_view user;
  std::string_view name;
  std::optional<int> slots;
  std::optional<int> most_ranks;
  std::optional<int> ssh_port;
  std::string_view interface;
};

// Removes and returns the text up to the first of `stops`, and the blanks after it.
std::string_view take_until(std::string_view& text, std::string_view stops) {
  const std::string_view taken = text.substr(0, text.find_first_of(stops));
  text = trim(text.substr(taken.size()));
  return taken;
}

bool take_mark(std::string_view& text, std::string_view marks) {
  if (text.empty() || marks.find(text.front()) == marks.npos) return false;
  text = trim(text.substr(1));
  return true;
}

void take_name(std::string_view& text, HostEntry& entry) {
  std::string_view word = text.substr(0, text.find_first_of(" \t"));
  if (const std::size_t at = word.find('@'); at != word.npos) {
    if (at == 0) fail("there is no user name before the @");
    entry.user = word.substr(0, at);
    word.remove_prefix(at + 1);
    text.remove_prefix(at + 1);
  }
  const bool is_ipv6 = std::ranges::count(word, ':') > 1;
  if (is_ipv6 && take_mark(text, "[")) {
    entry.name = take_until(text, "]");
    if (!take_mark(text, "]")) fail("the brackets in {} do not pair up", in_quotes(word));
  } else {
    entry.name = take_until(text, is_ipv6 || word.starts_with("+e") ? " \t" : " \t:*");
  }
  if (entry.name.empty()) fail("there is no host name");
}

void set_once(std::optional<int>& field, std::string_view text, std::string_view key, int least) {
  if (field) fail("{} is given twice", key);
  field = parse_count(text, key, least);
}

bool is_most_ranks_key(std::string_view key) {
  return key == "max_slots" || key == "slots_max" || key == "max_cpu" || key == "cpu_max" ||
         key == "max_count" || key == "count_max";
}

void take_attribute(std::string_view& text, HostEntry& entry) {
  const std::string_view word = take_until(text, " \t=");
  if (!take_mark(text, "=")) {
    fail("{} follows the host name; write one host a line, as HOST, HOST:N or HOST slots=N", in_quotes(word));
  }
  std::string key = lower_case(word);
  std::ranges::replace(key, '-', '_');
  const std::string_view value = take_until(text, " \t");
  if (key == "slots" || key == "cpu" || key == "count") {
    set_once(entry.slots, value, "slots", 0);
  } else if (is_most_ranks_key(key)) {
    set_once(entry.most_ranks, value, "max_slots", 1);
  } else if (key == "user" || key == "username" || key == "user_name") {
    entry.user = value;
  } else if (key == "port") {
    set_once(entry.ssh_port, value, "port", 1);
    if (entry.ssh_port > 65'535) fail("port is {}, but must be at most 65535", value);
  } else if (key == "ifhn") {
    entry.interface = value;
  } else if (key == "binding") {
    fail("a host cannot have a binding of its own; use --bind-to, or --rankfile");
  } else {
    fail("{} is not one of slots, max_slots, user, port and ifhn", in_quotes(word));
  }
}

HostEntry parse_host_entry(std::string_view text) {
  HostEntry entry;
  take_name(text, entry);
  if (take_mark(text, ":*")) set_once(entry.slots, take_until(text, " \t"), "the slot count", 1);
  while (!text.empty()) take_attribute(text, entry);
  if (entry.slots && entry.most_ranks && *entry.most_ranks < *entry.slots) {
    fail("max_slots={} is less than slots={}", *entry.most_ranks, *entry.slots);
  }
  return entry;
}

std::vector<Host> hosts_named(std::string_view name, const RelativeHosts& relative) {
  if (name.starts_with('+') && relative) return relative(name);
  std::vector<Host> hosts;
  for (std::string& each : expand_node_list(name))
    hosts.push_back({.name = std::move(each), .is_counted = false});
  return hosts;
}

void add_host_entries(HostList& list, std::string_view line, const RelativeHosts& relative) {
  for (const std::string_view text : split_outside_brackets(line)) {
    const HostEntry entry = parse_host_entry(text);
    for (Host& host : hosts_named(entry.name, relative)) {
      if (entry.slots || entry.most_ranks) {
        host.slots = entry.slots ? *entry.slots : *entry.most_ranks;
        host.most_ranks = entry.most_ranks;
        host.is_counted = true;
      }
      if (!entry.user.empty()) host.user = entry.user;
      if (!entry.interface.empty()) host.interface = entry.interface;
      host.ssh_port = entry.ssh_port.value_or(host.ssh_port);
      list.add(std::move(host));
    }
  }
}

void require_a_slot(const HostList& list, std::string_view source) {
  if (list.slots() == 0) fail("{} lists no {}", source, list.empty() ? "host" : "slot");
}

}  // namespace

HostList parse_host_file(std::string_view text, std::string_view path, const RelativeHosts& relative) {
  HostList list;
  for_each_entry(text, path, [&](std::string_view line) { add_host_entries(list, line, relative); });
  require_a_slot(list, path);
  return list;
}

HostList parse_host_option(std::string_view text, std::string_view option, const RelativeHosts& relative) {
  HostList list;
  try {
    add_host_entries(list, text, relative);
  } catch (const Error& error) {
    fail("{}: {}", option, error.what());
  }
  require_a_slot(list, option);
  return list;
}

HostList read_host_file(const std::string& path) { return parse_host_file(read_list_file(path), path); }

}  // namespace plait
