#pragma once

#include "collectives/joining.hpp"

namespace plait::joining {

// A line between two leaders over a stream socket. It waits in the engine, so other threads and other
// messages go on meanwhile.
class SocketLine : public coll::LeaderLine, Waiter {
 public:
  coll::Task swap(coll::Call& call, const std::string& outgoing, std::string* incoming) final;
  const Secret& key() const final { return key_; }

 protected:
  // `action` is for messages, as in "cannot ACTION".
  SocketLine(ErrorClass error_class, std::string action, const Secret& key)
      : error_class_(error_class), action_(std::move(action)), key_(key) {}

  // Is called until it gives the socket, which stays its own. It never blocks, and throws to give up.
  virtual std::optional<int> establish() = 0;
  virtual void watch_until_established(Wakeups& /*wakeups*/) {}

 private:
  static coll::Task swap_in(coll::Call& call, SocketLine& line, const std::string& outgoing,
                            std::string* incoming);
  bool has_swapped() noexcept;
  bool advance();

  bool is_ready() override { return false; }
  void resume() override {}
  void before_sleep(Wakeups& wakeups) override;

  ErrorClass error_class_;
  std::string action_;
  Secret key_;
  std::optional<int> socket_;
  Instant next_look_{};
  bool is_about_to_sleep_ = false;
  std::string outgoing_;
  std::string_view unsent_;
  std::string incoming_;
};

}  // namespace plait::joining
