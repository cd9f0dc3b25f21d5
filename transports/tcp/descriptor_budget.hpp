#pragma once

#include <array>
#include <cstdint>

#include "base/clock.hpp"
#include "base/intrusive_list.hpp"

namespace plait::tcp {

// Keeps the transport's sockets within their share of `ulimit -n`, by closing the least recently used
// connections for those who wait.
//
// A call ends only if the peer accepts it, while accepting and closing need nothing of the peer but its
// polls. So calls get a third of the budget at most, and ranks that are all short cannot block each other.
class DescriptorBudget {
 public:
  enum class Use : std::uint8_t { call, closing, other };

  // Counts descriptors for as long as it lives.
  class Claim {
   public:
    Claim(DescriptorBudget& budget, Use use, int count) : budget_(budget) { set(use, count); }
    Claim(const Claim&) = delete;
    ~Claim() { set(use_, 0); }

    Use use() const { return use_; }
    int count() const { return count_; }
    void set(Use use, int count);

   private:
    DescriptorBudget& budget_;
    Use use_ = Use::other;
    int count_ = 0;
  };

  class Waiter : public ListHook<Waiter> {
   public:
    // There is room for one descriptor.
    virtual void proceed() = 0;

   protected:
    ~Waiter() = default;
  };

  class Connection : public ListHook<Connection> {
   public:
    // Its Claim is for Use::closing on return.
    virtual void begin_closing() = 0;

   protected:
    ~Connection() = default;
  };

  // What is left for sockets, beside the rank's standing descriptors and a quarter for the program.
  static int share_of(std::uint64_t limit);
  void set_share(int share, Instant now);

  bool has_room() const { return held() < capacity_; }
  // Probes close within a moment, and may take a few more.
  bool is_overdrawn() const { return held() >= capacity_ + most_overdrawn; }
  bool has_plenty() const { return held() < capacity_ - capacity_ / 4 && !has_waiters(); }
  bool has_waiters() const { return !callers_.empty() || !acceptors_.empty(); }
  bool has_too_many_calls() const { return held(Use::call) > most_calls(); }

  bool may_call() const { return has_room() && held(Use::call) < most_calls() && !has_waiters(); }
  bool may_accept() const { return has_room() && !can_serve_caller(); }
  void wait_to_call(Waiter& waiter) { enqueue(callers_, waiter); }
  void wait_to_accept(Waiter& waiter) { enqueue(acceptors_, waiter); }

  // If the system refuses a descriptor, the program has taken more than its share, and the budget shrinks for
  // a while. A few connections are never given up, since there may be no way to get them back.
  bool can_shrink() const { return held() > least_capacity; }
  void shrink(Instant now);

  // Connections that have never carried anything are closed first.
  void add_unused(Connection& connection) { unused_.push_back(connection); }
  void touch(Connection& connection) { used_.push_back(connection); }

  bool has_work() const { return has_work_; }
  // Gives the waiters their turns, and closes connections for those that are left.
  void work();

 private:
  static constexpr int least_capacity = 8;
  static constexpr int most_overdrawn = 4;
  using Waiters = IntrusiveList<Waiter, Waiter>;

  int held(Use use) const { return held_[std::size_t(use)]; }
  int held() const { return held_[0] + held_[1] + held_[2]; }
  int most_calls() const { return capacity_ / 3; }
  bool can_serve_caller() const { return !callers_.empty() && held(Use::call) < most_calls(); }
  void enqueue(Waiters& waiters, Waiter& waiter);
  int room_wanted() const;

  int capacity_ = least_capacity;
  Instant shrunk_until_;
  std::array<int, 3> held_{};
  Waiters callers_;
  Waiters acceptors_;
  bool acceptor_is_next_ = false;
  bool has_work_ = false;
  IntrusiveList<Connection, Connection> unused_;
  IntrusiveList<Connection, Connection> used_;  // least recently first
};

}  // namespace plait::tcp
