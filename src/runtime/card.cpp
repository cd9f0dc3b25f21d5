#include "runtime/card.hpp"

#include <sys/stat.h>

#include <fstream>

#include "base/environment.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "engine/link/frames.hpp"

// A card is its wire version in one byte, and then fields, each as "<length>:<bytes>".

namespace plait {
namespace {

void add_field(std::string& text, std::string_view field) {
  text += fmt::format("{}:{}", field.size(), field);
}

std::string_view take_field(std::string_view& text) {
  const std::size_t colon = text.find(':');
  const auto length = parse_number<std::size_t>(text.substr(0, colon));
  if (colon == text.npos || !length || *length > text.size() - colon - 1) {
    fail("the launcher delivered a damaged address of a rank");
  }
  const std::string_view field = text.substr(colon + 1, *length);
  text.remove_prefix(colon + 1 + *length);
  return field;
}

std::string_view fields_of(std::string_view text) {
  if (!text.starts_with(char(wire_version))) {
    fail(
        "another rank runs a release of Plait that cannot talk to this one, {}; install the same on every "
        "host",
        PLAIT_VERSION);
  }
  return text.substr(1);
}

}  // namespace

// Containers share a boot id, and a name may be reused. Unix sockets reach only their network namespace.
std::string key_of_this_host() {
  std::string boot_id;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot_id;
  struct stat network {};
  stat("/proc/self/ns/net", &network);
  return fmt::format("{:.13} {:x} {}", boot_id, network.st_ino, host_name());
}

std::string Card::write() const {
  std::string text(1, char(wire_version));
  for (const std::string_view field : {host_key, host_name, cpus}) add_field(text, field);
  add_field(text, std::to_string(package));
  add_field(text, membarrier ? "m" : "");
  add_field(text, is_profiled ? "p" : "");
  for (const TransportEntry& entry : transports) {
    for (const std::string_view field : {entry.name, entry.address, entry.failure}) add_field(text, field);
  }
  return text;
}

Card Card::read(std::string_view text) {
  Card card = take_head(text);
  while (!text.empty()) card.transports.push_back(take_transport(text));
  return card;
}

Card Card::take_head(std::string_view& text) {
  text = fields_of(text);
  return {.host_key = take_field(text),
          .host_name = take_field(text),
          .cpus = take_field(text),
          .package = parse_number<int>(take_field(text)).value_or(-1),
          .membarrier = !take_field(text).empty(),
          .is_profiled = !take_field(text).empty()};
}

Card::TransportEntry Card::take_transport(std::string_view& text) {
  return {take_field(text), take_field(text), take_field(text)};
}

std::string_view Card::read_host_key(std::string_view text) {
  text = fields_of(text);
  return take_field(text);
}

}  // namespace plait
