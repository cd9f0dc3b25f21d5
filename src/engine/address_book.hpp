#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/process_name.hpp"
#include "base/secret.hpp"

namespace plait {

// The ranks that reach each other through one set of transports: those of a job, or of two groups that have
// joined. They are numbered from 0, and all have the same book but for `rank`.
class AddressBook {
 public:
  virtual int rank() const = 0;
  virtual int size() const = 0;

  // The rest is known once the ranks have exchanged their addresses.

  // Hosts are numbered from 0, in the order of their lowest ranks. A host has the same key in every book.
  virtual int host_of(int rank) const = 0;
  virtual int host_count() const = 0;
  virtual std::string_view host_key(int host) const = 0;
  virtual std::string_view host_name(int rank) const = 0;
  // The processor package to which a rank is bound, or -1.
  virtual int package_of(int rank) const = 0;
  // Whether the rank's host has more ranks than cores for them.
  virtual bool is_crowded(int rank) const = 0;
  // Whether the rank runs a transport with shared regions. Two such ranks on one host can share them.
  virtual bool shares_memory(int rank) const = 0;
  // Empty if the transport does not run there.
  virtual std::string_view address_of(int rank, std::string_view transport) const = 0;
  virtual const Secret& secret() const = 0;
  virtual ProcessName name_of(int rank) const = 0;
  virtual std::optional<int> rank_named(const ProcessName& name) const = 0;
  // For messages, such as "rank 3".
  std::string title_of(int of_rank) const { return title_of_process(name_of(of_rank), name_of(rank()).job); }
  // Whether a sleeper's barrier reaches every process of this host.
  virtual bool sleepers_fence_for_all() const = 0;

 protected:
  ~AddressBook() = default;
};

}  // namespace plait
