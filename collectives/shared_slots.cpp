// The algorithms in which data passes through a team's shared area once: readers take it from writers' slots.

#include "collectives/algorithms.hpp"

namespace plait::coll {
namespace {

// Who does what in each step. An exchange adds the data: pieces(), slot_bytes(piece), write(piece, slot) and
// read(piece, step).
struct Roles {
  Roles(const Team& team, int of_writer, int of_reader, std::size_t total_bytes)
      : call(team.call),
        area(team.state.lease.area()),
        rank(team.rank),
        size(team.size),
        writer(of_writer),
        reader(of_reader),
        total(total_bytes) {}

  bool writes() const { return writer == everyone ? rank != reader : rank == writer; }
  bool reads() const { return reader == everyone ? rank != writer : rank == reader; }
  Span writers() const { return writer == everyone ? Span{0, size} : Span{writer, writer + 1}; }

  Call& call;
  SharedArea& area;
  int rank;
  int size;
  int writer;
  int reader;
  std::size_t total;
};

Call& call_of(const Roles& roles) { return roles.call; }

template <class Exchange>
[[gnu::always_inline]] inline void write_piece(const Exchange& exchange, std::size_t piece) {
  exchange.write(piece, exchange.area.open(exchange.slot_bytes(piece)));
  exchange.area.publish(exchange.call, exchange.total, exchange.reader, piece + 1 == exchange.pieces());
}

template <class Exchange>
[[gnu::always_inline]] inline void read_piece(const Exchange& exchange, std::size_t piece,
                                              SharedArea::Step step) {
  if (exchange.reads()) exchange.read(piece, step);
  exchange.area.finish(step);
}

template <class Exchange>
Task read_later(Exchange exchange, SharedArea::Step step) {
  co_await exchange.area.arrivals(exchange.call, step, exchange.writers());
  read_piece(exchange, 0, step);
}

// A rank writes one piece ahead of the one that it reads, so that it seldom waits. `first` has been begun.
template <class Exchange>
Task run_pieces(Exchange exchange, SharedArea::Step first) {
  SharedArea& area = exchange.area;
  const std::size_t pieces = exchange.pieces();
  for (std::size_t piece = 0; piece <= pieces; ++piece) {
    if (piece > 0 && piece < pieces) area.begin_step(exchange.call);
    if (piece < pieces && exchange.writes()) {
      co_await area.room(exchange.call, exchange.slot_bytes(piece));
      write_piece(exchange, piece);
    }
    if (piece == 0) continue;
    const SharedArea::Step step = first + piece - 1;
    if (exchange.reads() && !area.arrive_soon(step, exchange.writers()))
      co_await area.arrivals(exchange.call, step, exchange.writers());
    read_piece(exchange, piece - 1, step);
  }
}

// A small call among ranks that are in step needs no coroutine.
template <class Exchange>
[[gnu::always_inline]] inline Task run_exchange(const Exchange& exchange) {
  SharedArea& area = exchange.area;
  const SharedArea::Step step = area.begin_step(exchange.call);
  if (exchange.pieces() > 1) return run_pieces(exchange, step);
  if (exchange.writes()) {
    if (!area.has_room(exchange.slot_bytes(0))) [[unlikely]]
      return run_pieces(exchange, step);
    write_piece(exchange, 0);
  }
  if (exchange.reads() && !area.arrive_soon(step, exchange.writers())) return read_later(exchange, step);
  read_piece(exchange, 0, step);
  return {};
}

class Move : public Roles {
 public:
  Move(const Team& team, const Movement& movement)
      : Roles(team, movement.writer, movement.reader, movement.block_bytes),
        from_(movement.from),
        to_(movement.to),
        block_for_each_(movement.block_for_each),
        pieces_(total, total <= least_piece / size
                           ? total
                           : std::min(area.piece_for(total), largest_slot / blocks() / 64 * 64)) {}

  std::size_t pieces() const { return pieces_.count(); }
  std::size_t slot_bytes(std::size_t piece) const { return blocks() * pieces_.bytes(piece); }

  void write(std::size_t piece, std::byte* slot) const {
    const std::size_t bytes = pieces_.bytes(piece);
    for (int block = 0; block < blocks(); ++block) {
      const int to_rank = block_for_each_ ? block + static_cast<int>(block >= rank) : 0;
      area.fill(call, slot + block * bytes, from_ + to_rank * total + pieces_.offset(piece), bytes);
    }
  }

  void read(std::size_t piece, SharedArea::Step step) const {
    const std::size_t bytes = pieces_.bytes(piece);
    for (int from = writers().first; from < writers().end; ++from) {
      std::byte* target = to_ + (from - writers().first) * total + pieces_.offset(piece);
      if (from != rank) {
        const int block = block_for_each_ ? rank - static_cast<int>(rank > from) : 0;
        copy_data(call, target, area.slot(call, step, from, slot_bytes(piece), total) + block * bytes, bytes);
      } else if (block_for_each_) {
        copy_data(call, target, from_ + rank * total + pieces_.offset(piece), bytes);
      }
    }
  }

 private:
  // In a slot, which leaves the writer's own out.
  int blocks() const { return block_for_each_ ? size - 1 : 1; }

  const std::byte* from_;
  std::byte* to_;
  bool block_for_each_;
  Segments pieces_;
};

// Whoever wants the result reads all terms. That takes one step, and the others need not wait at all.
class Sum : public Roles {
 public:
  Sum(const Team& team, const Operands& operands, int root)
      : Roles(team, everyone, root, operands.bytes),
        operands_(operands),
        pieces_(operands.segments(total <= least_piece ? total : area.piece_for(total))) {}

  std::size_t pieces() const { return pieces_.count(); }
  std::size_t slot_bytes(std::size_t piece) const { return pieces_.bytes(piece); }

  void write(std::size_t piece, std::byte* slot) const {
    area.fill(call, slot, operands_.input + pieces_.offset(piece), slot_bytes(piece));
  }

  [[gnu::always_inline]] void read(std::size_t piece, SharedArea::Step step) const {
    const Operands part = operands_.part(pieces_, piece);
    const auto term = [&](int from) {
      return from == rank ? part.input : area.slot(call, step, from, part.bytes, total);
    };
    part.combine_all(call, size, term, part.output, part.bytes);
  }

 private:
  Operands operands_;
  Segments pieces_;
};

}  // namespace

Task move_by_slots(const Team& team, const Movement& movement) { return run_exchange(Move(team, movement)); }

Task reduce_by_slots(const Team& team, const Operands& operands, int root) {
  return run_exchange(Sum(team, operands, root));
}

}  // namespace plait::coll
