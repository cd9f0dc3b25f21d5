#pragma once

#include <memory>
#include <vector>

#include "datatype/buffer.hpp"

namespace plait {

struct Shape;

// Some data and where it lies. Copying cares for nothing else, so elements are forgotten here, neighbouring
// runs are joined, and regular lists become strides.
struct Region {
  Bounds bounds() const;
  // Whether each packed byte lies after the one before.
  bool ascends() const;
  // At most this many runs of bytes.
  Count runs() const;

  Count origin = 0;
  Count bytes = 0;                     // packed
  std::shared_ptr<const Shape> shape;  // counted from the origin; null for one run of bytes
};

// Data that is not one run: either a unit repeated at a stride, or a list of pieces. Its own size follows the
// arguments of the datatype's constructors, never the amount of data.
struct Shape {
  struct Piece {
    Count displacement;
    Count end;  // packed bytes up to and including this piece
  };

  bool is_list() const { return !pieces.empty(); }
  bool is_list_of_runs() const { return is_list() && piece_shapes.empty(); }
  Count start_of(std::size_t piece) const { return piece == 0 ? 0 : pieces[piece - 1].end; }
  Region piece_at(std::size_t piece) const;

  Count count = 0;
  Count stride = 0;
  Count unit_bytes = 0;
  std::shared_ptr<const Shape> unit;  // null for a run

  std::vector<Piece> pieces;
  std::vector<std::shared_ptr<const Shape>> piece_shapes;  // one for each piece, or none if all are runs

  // As those of Region.
  Bounds bounds;
  bool ascends = true;
  Count runs = 0;
};

Region repeated(const Region& unit, Count count, Count stride);

// Joins regions, in packing order, into one.
class RegionList {
 public:
  void append(const Region& region, Count displacement);
  Region finish() &&;

 private:
  void append_piece(Count displacement, Count bytes, const std::shared_ptr<const Shape>& shape);
  bool is_regular() const;
  void summarize();

  Shape list_;
  bool ends_with_run_ = false;
  Count end_of_run_ = 0;
};

}  // namespace plait
