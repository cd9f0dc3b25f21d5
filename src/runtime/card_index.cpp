#include "runtime/card_index.hpp"

#include <unordered_map>

namespace plait {

void CardIndex::index_own_card() {
  hosts_.assign(size(), 0);
  ranks_by_host_ = {{rank()}};
  crowded_ = {0};
}

void CardIndex::index_cards() {
  hosts_.clear();
  hosts_.reserve(size());
  ranks_by_host_.clear();
  std::unordered_map<std::string_view, int> host_by_key;
  auto host = host_by_key.end();
  for (int peer = 0; peer < size(); ++peer) {
    const std::string_view key = Card::read_host_key(text_of(peer));
    // Most ranks share the host of the rank before.
    if (peer == 0 || key != host->first) host = host_by_key.try_emplace(key, host_count()).first;
    if (host->second == host_count()) ranks_by_host_.emplace_back();
    hosts_.push_back(host->second);
    ranks_by_host_[host->second].push_back(peer);
  }
  crowded_.assign(host_count(), -1);
}

CpuSet CardIndex::cpus_of_ranks_on(int host) const {
  CpuSet cpus;
  for (const int peer : ranks_by_host_[host]) cpus.add(CpuSet(std::string(head_of(peer).cpus)));
  return cpus;
}

std::string_view CardIndex::host_key(int host) const {
  return Card::read_host_key(text_of(ranks_by_host_[host].front()));
}

bool CardIndex::is_crowded(int rank) const {
  const int host = hosts_[rank];
  if (crowded_[host] < 0)
    crowded_[host] = int(ranks_by_host_[host].size()) > cpus_of_ranks_on(host).count() ? 1 : 0;
  return crowded_[host] != 0;
}

// A list that puts another transport before shm holds for collectives too.
bool CardIndex::shares_memory(int rank) const { return find_transport(rank, {}).name == "shm"; }

std::string_view CardIndex::address_of(int rank, std::string_view transport) const {
  return find_transport(rank, transport).address;
}

Card CardIndex::head_of(int rank) const {
  std::string_view text = text_of(rank);
  return Card::take_head(text);
}

Card::TransportEntry CardIndex::find_transport(int rank, std::string_view name) const {
  std::string_view text = text_of(rank);
  for (Card::take_head(text); !text.empty();) {
    const Card::TransportEntry entry = Card::take_transport(text);
    if (!entry.address.empty() && (name.empty() || entry.name == name)) return entry;
  }
  return {};
}

}  // namespace plait
