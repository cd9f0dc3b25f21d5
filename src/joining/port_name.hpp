#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "base/network.hpp"
#include "base/secret.hpp"

namespace plait::joining {

// All that a client needs to reach a port and be admitted, so that no name server has to run.
struct PortName {
  // MPICH's MPI_MAX_PORT_NAME, less the terminator. Its binaries may meet those of the other interfaces.
  static constexpr std::size_t longest = 255;

  // Throws MPI_ERR_PORT. Blanks and line ends around the name are ignored.
  static PortName parse(std::string_view text);
  // One word, "plait:TOKEN:HOST:PORT:ADDRESS,...", with as many addresses as fit.
  std::string text() const;

  Secret key() const;

  std::array<std::byte, 16> token{};
  std::string host;  // see host_tag
  std::uint16_t port = 0;
  std::vector<IpAddress> addresses;
};

// A short word that is the same for all processes that share a loopback interface.
std::string host_tag();

}  // namespace plait::joining
