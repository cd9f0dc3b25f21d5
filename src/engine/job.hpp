#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <thread>

#include "base/clock.hpp"
#include "base/fault.hpp"
#include "base/function_ref.hpp"
#include "base/settings.hpp"
#include "engine/address_book.hpp"
#include "engine/envelope.hpp"

namespace plait {

// What a rank needs of its process and its launcher. The runtime supplies the real thing, and the simulator
// its own, so that the core needs no globals.
class Job {
 public:
  virtual int rank() const = 0;
  virtual int size() const = 0;
  // Of this job alone. Ask the PeerDirectory about a peer, since that knows other jobs too.
  virtual const AddressBook& address_book() const = 0;
  virtual const Settings& settings() const = 0;
  // A setting's text, for plug-ins.
  virtual std::string_view setting(std::string_view name) const = 0;

  // For the HostTable: zeroed memory, aligned to a cache line, that the ranks of this host share once they
  // have exchanged their addresses. It may be empty.
  virtual std::span<std::byte> host_memory() const = 0;

  virtual Instant now() const = 0;
  // Lets the simulator charge time for copying or reducing this many bytes.
  virtual void charge_for_memory_work(std::size_t /*bytes*/) {}

  // A large message uses this memory of the program's, and a peer may copy it directly. Returns whether
  // most of it is in huge pages.
  virtual bool note_direct_buffer(std::span<const std::byte> /*buffer*/) noexcept { return false; }

  // Prints the message, with this rank and its host in front.
  virtual void warn(std::string_view message) = 0;
  // For a fault that many ranks may meet at once. Of the warnings on a topic, one is shown if that is
  // possible.
  virtual void warn_for_all(std::string_view /*topic*/, std::string_view message) { warn(message); }
  // There is no way left to a peer. If this returns, whatever involves that peer fails.
  virtual void peer_lost(int peer, const Fault& loss) = 0;
  // A transport has broken, and no other leads to some ranks. Nothing could tell them, and they might wait
  // for ever, so a real job ends.
  virtual void cut_off(const Fault& cause) = 0;
  // The lost peer, if any, for which a receive from any source fails in this context.
  virtual std::optional<int> loss_that_ends_wildcards(Context /*context*/) const { return std::nullopt; }

  virtual int bulk_threads() const = 0;
  virtual std::thread start_thread(std::function<void()> body) = 0;
  // False while the progress thread runs the engine. The program's own code must not run then.
  virtual bool on_program_thread() const = 0;
  // Runs the program's own code with no lock held. Other threads may use the engine meanwhile.
  virtual void call_program(FunctionRef<void> code) = 0;

 protected:
  ~Job() = default;
};

}  // namespace plait
