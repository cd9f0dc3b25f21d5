#pragma once

#include "datatype/layout.hpp"
#include "datatype/shape.hpp"

namespace plait::io {

// The bytes of a file that one rank sees: a filetype, tiled without end. A position counts those bytes.
class View {
 public:
  // All bytes.
  View() = default;
  // The layouts are as the file stores them. Throws if they make no view.
  View(Count displacement, const Layout& etype, const Layout& filetype);

  // Throws unless the filetype is in the order that the standard asks for. Accesses work without that.
  void check_order(bool may_overlap) const;

  Count displacement() const { return displacement_; }
  bool is_empty() const { return tile_.bytes == 0; }

  // From MPI's offsets, which count etypes, and back.
  Count position_of(Count offset) const;
  Count offset_of(Count position) const { return (position + etype_bytes_ - 1) / etype_bytes_; }

  // Addresses are offsets in the file. Both throw if one would lie outside any file.
  Region region(Count position, Count bytes) const;
  Count address_at(Count position) const;
  // Of the first etype that begins after the last byte of a file of this size.
  Count end_position(Count file_size) const;

 private:
  [[noreturn]] void refuse_range(Count position, Count bytes) const;

  Count displacement_ = 0;
  Count etype_bytes_ = 1;
  Region tile_{0, 1, nullptr};
  Count extent_ = 1;
};

}  // namespace plait::io
