#include "joining/port_name.hpp"

#include <algorithm>
#include <cstring>

#include "base/error.hpp"
#include "base/text.hpp"
#include "runtime/card.hpp"

namespace plait::joining {

PortName PortName::parse(std::string_view text) {
  const auto refuse = [text] {
    fail(ErrorClass::port, "'{:.40}' is not the whole name of a port from Plait's MPI_Open_port", text);
  };
  std::string_view rest = trim(text);
  const auto next_field = [&] {
    const std::size_t colon = rest.find(':');
    if (colon == rest.npos) refuse();
    return std::exchange(rest, rest.substr(colon + 1)).substr(0, colon);
  };
  if (next_field() != "plait") refuse();
  PortName name;
  const std::string token = bytes_from_hex(next_field()).value_or("");
  name.host = next_field();
  name.port = parse_number<std::uint16_t>(next_field()).value_or(0);
  if (token.size() != name.token.size() || name.port == 0) refuse();
  std::memcpy(name.token.data(), token.data(), token.size());
  for (const std::string& word : split(rest, ",")) {
    const std::optional<IpAddress> address = IpAddress::parse(word);
    if (!address) refuse();
    name.addresses.push_back(*address);
  }
  return name;
}

std::string PortName::text() const {
  std::string text = fmt::format("plait:{}:{}:{}:", to_hex(token), host, port);
  for (const IpAddress& address : addresses) {
    const std::string more = (&address == addresses.data() ? "" : ",") + address.text();
    if (text.size() + more.size() <= longest) text += more;
  }
  return text;
}

Secret PortName::key() const {
  std::array<std::byte, Secret::size> key{};
  std::ranges::copy(token, key.begin());
  return Secret(key);
}

std::string host_tag() {
  const std::string key = key_of_this_host();
  const Proof digest = Secret(Proof{}).prove(std::as_bytes(std::span(key)));
  return to_hex(std::span(digest).first(6));
}

}  // namespace plait::joining
