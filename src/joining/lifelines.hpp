#pragma once

#include "engine/engine_core.hpp"

namespace plait::joining {

// No launcher tells this rank when a job of another launcher ends. So it keeps a link to one rank of each
// such job, and takes the loss of any for the loss of all. Otherwise a receive from a rank that it has never
// talked to would wait for ever.
class Lifelines final : public Protocol {
 public:
  explicit Lifelines(EngineCore& engine) : Protocol(engine) {}

  // For a domain that has just been opened.
  void connect(const Domain& domain);

 private:
  void peer_lost(Peer& peer) noexcept override;
};

bool has_other_launchers(const AddressBook& book);

}  // namespace plait::joining
