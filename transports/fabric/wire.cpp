#include "transports/fabric/wire.hpp"

#include <utility>

#include "base/error.hpp"

namespace plait::fabric {
namespace {

struct WireWriter {
  template <class Plain>
  void field(const Plain& value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
  void field(const std::string& text) {
    field(static_cast<std::uint16_t>(text.size()));
    bytes += text;
  }

  std::string bytes;
};

struct WireReader {
  template <class Plain>
  void field(Plain& value) {
    take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  }
  void field(std::string& text) {
    std::uint16_t size = 0;
    field(size);
    text = take(size);
  }
  std::string_view take(std::size_t size) {
    if (size > bytes.size())
      fail("a peer's message is cut short; do all hosts run the same version of Plait?");
    return std::exchange(bytes, bytes.substr(size)).substr(0, size);
  }

  std::string_view bytes;
};

void wire_fields(auto& wire, auto&... values) { (wire.field(values), ...); }

void port_fields(auto& wire, auto& port) {
  wire_fields(wire, port.device, port.protocol, port.subnet, port.address, port.max_message, port.max_chunk,
              port.latency, port.host_only);
}

void hello_fields(auto& wire, auto& hello) {
  wire_fields(wire, hello.to_token, hello.from_token, hello.to_port, hello.from_port, hello.from_rank,
              hello.epoch, hello.ticket, hello.echo, hello.end_cause);
  port_fields(wire, hello.port);
}

}  // namespace

std::string encode(const RankCard& card) {
  WireWriter writer;
  wire_fields(writer, card.token, card.lacks_locked_memory);
  for (const PortCard& port : card.ports) port_fields(writer, port);
  return writer.bytes;
}

RankCard decode_rank_card(std::string_view bytes) {
  WireReader reader{bytes};
  RankCard card;
  wire_fields(reader, card.token, card.lacks_locked_memory);
  while (!reader.bytes.empty()) port_fields(reader, card.ports.emplace_back());
  return card;
}

std::string encode(const Hello& hello) {
  WireWriter writer;
  hello_fields(writer, hello);
  return writer.bytes;
}

Hello decode_hello(std::string_view bytes) {
  WireReader reader{bytes};
  Hello hello;
  hello_fields(reader, hello);
  return hello;
}

PortPairs pair_ports(const RankCard& first, const RankCard& second, bool same_host) {
  PortPairs pairs;
  for (const bool any_subnet : {false, true}) {
    std::vector<bool> taken(second.ports.size());
    for (std::uint32_t i = 0; i < first.ports.size(); ++i) {
      for (std::uint32_t j = 0; j < second.ports.size(); ++j) {
        const PortCard& a = first.ports[i];
        const PortCard& b = second.ports[j];
        if (taken[j] || a.protocol != b.protocol || a.max_message != b.max_message) continue;
        if ((!same_host && (a.host_only || b.host_only)) || (!any_subnet && a.subnet != b.subnet)) continue;
        pairs.emplace_back(i, j);
        taken[j] = true;
        break;
      }
    }
    if (!pairs.empty()) break;
  }
  return pairs;
}

}  // namespace plait::fabric
