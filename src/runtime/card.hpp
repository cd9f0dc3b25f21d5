#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace plait {

// What a rank tells all others when the job starts. It views the text that it was made or read from.
struct Card {
  struct TransportEntry {
    std::string_view name;
    std::string_view address;  // empty if the transport could not start
    std::string_view failure;
  };

  std::string_view host_key;  // equal on ranks that can share memory and sockets
  std::string_view host_name;
  std::string_view cpus;
  int package = -1;
  bool membarrier = false;
  bool is_profiled = false;  // takes part in the profile or the timeline
  std::vector<TransportEntry> transports;

  std::string write() const;
  // Throws if the card is from a release with another wire format.
  static Card read(std::string_view text);
  // These allocate nothing. The first takes all but the transports off the text, and the second the next of
  // those.
  static Card take_head(std::string_view& text);
  static TransportEntry take_transport(std::string_view& text);
  static std::string_view read_host_key(std::string_view text);
};

// For Card::host_key.
std::string key_of_this_host();

}  // namespace plait
