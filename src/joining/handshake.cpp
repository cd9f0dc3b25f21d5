#include "joining/handshake.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <cstring>

#include "base/error.hpp"
#include "base/network.hpp"

namespace plait::joining {
namespace {

constexpr std::size_t nonce_size = 16;

std::string_view text_of_proof(const Proof& proof) {
  return {reinterpret_cast<const char*>(proof.data()), proof.size()};
}

// The bytes moved, which may be none.
std::size_t bytes_moved(ssize_t result) {
  if (result < 0 && errno != EAGAIN && errno != EINTR) fail("{}", errno_text(errno));
  return std::max<ssize_t>(result, 0);
}

}  // namespace

bool receive_until(int socket, std::string& bytes, std::size_t size) {
  std::array<char, 16 << 10> piece;
  while (bytes.size() < size) {
    const ssize_t result =
        recv(socket, piece.data(), std::min(piece.size(), size - bytes.size()), MSG_DONTWAIT);
    if (result == 0) fail("the other end has closed the connection");
    if (bytes_moved(result) == 0) return false;
    bytes.append(piece.data(), result);
  }
  return true;
}

bool send_rest(int socket, std::string_view& bytes) {
  if (!bytes.empty())
    bytes.remove_prefix(bytes_moved(send(socket, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL)));
  return bytes.empty();
}

PortHandshake::PortHandshake(Role role, FileDescriptor connection, const Secret& key)
    : socket(std::move(connection)), role_(role), key_(key), nonce_(nonce_size, '\0') {
  fill_random(std::as_writable_bytes(std::span(nonce_)));
}

bool PortHandshake::advance() {
  if (role_ == Role::client && !has_sent_nonce_) {
    if (const int error = socket_error(socket.get()); error != 0) fail("{}", errno_text(error));
    if (!plait::is_connected(socket.get())) return false;
    send(nonce_);
    has_sent_nonce_ = true;
  }
  if (!receive_until(socket.get(), received_, nonce_size)) return false;
  if (!std::exchange(has_sent_nonce_, true)) send(nonce_ + std::string(text_of_proof(proof_by(Role::port))));
  if (!receive_until(socket.get(), received_, nonce_size + sizeof(Proof))) return false;
  check_proof(role_ == Role::port ? Role::client : Role::port);
  return true;
}

void PortHandshake::send_proof() { send(text_of_proof(proof_by(Role::client))); }

short PortHandshake::poll_events() const { return is_connected() ? POLLIN : POLLOUT; }

std::string PortHandshake::challenge_for(Role prover) const {
  const std::string other = received_.substr(0, nonce_size);
  return (prover == Role::port ? "port" : "client") +
         (role_ == Role::client ? nonce_ + other : other + nonce_);
}

Proof PortHandshake::proof_by(Role prover) const {
  const std::string challenge = challenge_for(prover);
  return key_.prove(std::as_bytes(std::span(challenge)));
}

void PortHandshake::check_proof(Role prover) const {
  Proof proof;
  std::memcpy(proof.data(), &received_[nonce_size], sizeof proof);
  const std::string challenge = challenge_for(prover);
  if (!key_.accepts(std::as_bytes(std::span(challenge)), proof)) fail("what answers there is not that port");
}

// A new connection has room for so little.
void PortHandshake::send(std::string_view bytes) const {
  if (!send_rest(socket.get(), bytes)) fail("the connection takes no data");
}

}  // namespace plait::joining
