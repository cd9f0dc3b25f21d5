#include "io/exchange.hpp"

namespace plait::io {

Piece Exchange::next_piece(int aggregator, Count address) const {
  const Region& all = portion.in_file;
  const Count end = all.bounds().upper;
  while (const std::optional<Count> owned = domains.first_in({address, end}, aggregator)) {
    const Count first = bytes_below(all, *owned);
    address = address_of(all, first);
    if (domains.owner_of(address) != aggregator) continue;
    const Bounds window = domains.window_at(address);
    const Bounds packed{first, bytes_below(all, window.upper)};
    return {window.lower, packed, slice(all, packed)};
  }
  return {};
}

}  // namespace plait::io
