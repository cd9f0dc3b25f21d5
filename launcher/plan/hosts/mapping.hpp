#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "launcher/binding_request.hpp"

namespace plait {

using Level = BindingRequest::Level;

// A line of a rank file.
struct RankPlace {
  std::string host;    // may be relative, as in +n0
  CpuList cpus;        // empty: not bound
  std::string source;  // for messages

  bool operator==(const RankPlace&) const = default;
};

// How ranks are dealt to hosts, and then numbered.
struct Mapping {
  enum class Ranking : std::uint8_t {
    as_mapped,
    by_slot,   // a host's ranks are consecutive
    by_node,   // the hosts take turns
    spanning,  // likewise, with a rank for each socket, or whichever part is mapped or ranked by
  };

  bool by_node = false;        // consecutive ranks go to consecutive hosts
  bool spans = false;          // the hosts take turns, with a rank for each `object`
  bool wraps = false;          // Hydra's way with more ranks than slots: fill the hosts again from the first
  bool is_sequential = false;  // a rank for each line of the host file
  std::optional<bool> oversubscribes;  // no value: nobody has said, so it may
  bool avoids_local_host = false;
  bool shows_allocation = false;
  std::optional<int> ranks_per_object;
  Level object = Level::none;  // none: the whole host
  Ranking ranking = Ranking::as_mapped;
  std::vector<RankPlace> rank_file;  // by rank

  bool may_oversubscribe() const { return oversubscribes.value_or(true); }
  bool operator==(const Mapping&) const = default;
};

}  // namespace plait
