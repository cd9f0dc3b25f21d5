#pragma once

#include <vector>

#include "io/exchange.hpp"

namespace plait::io {

// One rank's dealings with the other aggregators. It owns what their transfers use, so it must outlast `run`.
class Client {
 public:
  explicit Client(const Exchange& exchange) : exchange_(exchange) {}

  coll::Task run();

  friend coll::Call& call_of(Client& client) { return client.exchange_.call; }

 private:
  struct Upcoming {
    Notice notice() const;

    Piece piece;
    std::vector<Count> description;
  };

  Upcoming prepare(int aggregator, Count address) const;

  const Exchange& exchange_;
  std::vector<Upcoming> upcoming_;  // for each aggregator
  std::vector<Notice> first_notices_;
  std::vector<std::vector<Count>> descriptions_in_flight_;
};

}  // namespace plait::io
