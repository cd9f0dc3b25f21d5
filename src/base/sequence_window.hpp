#pragma once

#include <concepts>
#include <type_traits>

namespace plait {

// One end's sequence numbers and cumulative acknowledgments, for both directions of a stream of frames or
// bytes. Numbers wrap around. What is unacknowledged is kept, and sent again, by the owner.
template <std::unsigned_integral Number>
class SequenceWindow {
 public:
  using Distance = std::make_signed_t<Number>;

  // Sending.

  Number oldest() const { return oldest_; }  // the first that is not acknowledged
  Number next() const { return next_; }
  Distance in_flight() const { return distance(oldest_, next_); }
  void mark_sent(Number count = 1) { next_ += count; }
  // Goes back, to send again from there.
  void rewind_to(Number number) { next_ = number; }
  // The peer has all before `number`, which after a rewind may lie beyond `next`. Returns how many are news.
  Distance acknowledge(Number number) {
    const Distance news = distance(oldest_, number);
    if (news <= 0) return 0;
    oldest_ = number;
    if (in_flight() < 0) next_ = number;
    return news;
  }

  // Receiving.

  Number expected() const { return expected_; }  // what an acknowledgment says
  // Negative for a duplicate, and positive after a gap.
  Distance ahead_of_expected(Number number) const { return distance(expected_, number); }
  void mark_received(Number count = 1) { expected_ += count; }

 private:
  static Distance distance(Number from, Number to) { return static_cast<Distance>(to - from); }

  Number oldest_ = 0;
  Number next_ = 0;
  Number expected_ = 0;
};

}  // namespace plait
