#pragma once

#include "io/file.hpp"
#include "io/portion.hpp"

namespace plait::io {

// Moves one portion of each rank: through aggregators if that pays, and else each alone. `has_more` says
// whether this rank has a further portion, and afterwards whether any has.
coll::Task move_together(coll::Call& call, File& file, const Hints& hints, Portion& portion, bool& has_more);

}  // namespace plait::io
