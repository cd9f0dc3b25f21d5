// What the two sides of two-phase I/O share. Every rank is a client, and some are aggregators too.
//
// A client cuts its portion into pieces, one for each window that it touches, and goes through them in the
// order of the file. For each, the window's aggregator gets a description, and then the data moves. A
// description ends with a Notice of the client's next piece for that aggregator. So both skip the windows
// that hold nothing, no round involves all ranks, and nobody holds more than a window's worth of a view.
#pragma once

#include <span>

#include "collectives/transfer.hpp"
#include "io/domains.hpp"
#include "io/portion.hpp"

namespace plait::io {

struct Notice {
  static constexpr Count none = -1;

  Count window = none;  // its first address
  Count words = 0;      // of its description, with the next Notice
};

struct Piece {
  Count window = Notice::none;
  Bounds packed;
  Region in_file;
};

struct Exchange {
  // This rank's first piece for the aggregator, at or after an address.
  Piece next_piece(int aggregator, Count address) const;
  int job_rank(int rank) const { return file.comm->group().job_rank(rank); }
  // What is read goes back in a context of its own, since it crosses the descriptions.
  coll::Bridge way_back(int rank) const { return {call.bridge->context, call.tag, job_rank(rank)}; }

  coll::Call& call;
  File& file;
  Portion& portion;
  Domains domains;
  std::span<const Bounds> ranges;     // of each rank's portion
  std::optional<int> own_aggregator;  // if this rank is one
};

}  // namespace plait::io
