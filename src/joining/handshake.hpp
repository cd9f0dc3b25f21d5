// How a client and a port show each other that they know the port's name. The client sends a nonce, the port
// its own and a proof, and the client its proof.
#pragma once

#include <string>

#include "base/file_descriptor.hpp"
#include "base/secret.hpp"

namespace plait::joining {

// Neither blocks, and both throw once the other end has gone. They return whether all is done.
bool receive_until(int socket, std::string& bytes, std::size_t size);
bool send_rest(int socket, std::string_view& bytes);

// One end of one connection.
class PortHandshake {
 public:
  enum class Role : std::uint8_t { client, port };

  // A client's socket may still be connecting.
  PortHandshake(Role role, FileDescriptor connection, const Secret& key);

  // Never blocks. Returns whether the other end has proved itself, and throws if it cannot.
  bool advance();
  // For a client after that, on just one of its connections.
  void send_proof();
  bool is_connected() const { return has_sent_nonce_ || role_ == Role::port; }
  short poll_events() const;

  FileDescriptor socket;

 private:
  std::string challenge_for(Role prover) const;
  Proof proof_by(Role prover) const;
  void check_proof(Role prover) const;
  void send(std::string_view bytes) const;

  Role role_;
  Secret key_;
  std::string nonce_;
  std::string received_;
  bool has_sent_nonce_ = false;
};

}  // namespace plait::joining
