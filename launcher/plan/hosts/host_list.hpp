#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace plait {

struct Host {
  std::string name;
  std::string user;
  int slots = 1;
  std::optional<int> most_ranks;  // max_slots=
  int first_entry = 0;            // how many entries came before its first one
  bool is_counted = true;         // false if no entry says how many slots it has
  int ssh_port = 0;
  std::string interface;  // Hydra's ifhn=

  bool operator==(const Host&) const = default;
};

// Hosts in the order of their first mention. Repeats add up, whatever their letter case.
class HostList {
 public:
  struct Entry {
    std::size_t host = 0;  // index into hosts()
    int slots = 0;
  };

  // Throws on a name that cannot be a host's, and past the limits on hosts and slots.
  void add(Host host);

  std::optional<std::size_t> index_of(std::string_view name) const;
  const std::vector<Host>& hosts() const { return hosts_; }
  const std::vector<Entry>& entries() const { return entries_; }
  // Each host as `rename` returns it. Those that get the same name become one, and the entries keep their
  // order.
  HostList renamed(const std::function<Host(Host)>& rename) const;
  bool empty() const { return hosts_.empty(); }
  int slots() const { return slots_; }

 private:
  std::vector<Host> hosts_;
  std::unordered_map<std::string, std::size_t> indexes_;
  int slots_ = 0;
  std::vector<Entry> entries_;
};

}  // namespace plait
