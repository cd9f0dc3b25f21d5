#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "datatype/buffer.hpp"

namespace plait::io {

enum class Wish : std::uint8_t { automatic, enable, disable };

std::string_view name_of(Wish wish);

// What the program has asked for. Where it has not, the file system decides.
struct Hints {
  // Keeps sums of hints and offsets from overflowing.
  static constexpr Count largest = Count{1} << 40;

  // Ignores keys that it does not know, and values that make no sense, as the standard asks.
  void accept(std::string_view key, std::string_view value);

  Count buffer_bytes = 16 << 20;
  std::optional<Count> aggregators;
  Count aggregators_per_host = 4;
  std::optional<Count> stripe_bytes;
  std::optional<Count> stripes;
  std::optional<Count> sieve_bytes;
  Wish exchange_reads = Wish::automatic;
  Wish exchange_writes = Wish::automatic;
  Wish sieve_reads = Wish::automatic;
  mode_t permissions = 0666;
};

}  // namespace plait::io
