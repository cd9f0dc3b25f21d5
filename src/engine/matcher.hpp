#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "engine/keyed_queues.hpp"
#include "engine/message.hpp"
#include "engine/request.hpp"

namespace plait {

// Pairs receives with messages in MPI's order, at a cost that does not grow with either queue. It owns
// neither, and never fails. Receives wait in one line for as long as messages come in the same order. After
// that a receive waits in the queue for its own pattern. A message waits in one for each pattern in use.
class Matcher {
 public:
  void post(Request& receive) {
    receive.next_in_line = nullptr;
    (first_in_line_ != nullptr ? last_in_line_->next_in_line : first_in_line_) = &receive;
    last_in_line_ = &receive;
  }

  // Takes the oldest posted receive that accepts a message with this envelope.
  Request* take_receive(const Envelope& envelope) {
    Request* first = first_in_line_;
    if (!posted_.empty() || (first != nullptr && !accepts(first->envelope(), envelope))) [[unlikely]]
      return take_receive_out_of_turn(envelope);
    if (first != nullptr) first_in_line_ = first->next_in_line;
    return first;
  }

  void withdraw(Request& receive);
  // The oldest posted receive that wants just this, wildcards included.
  Request* find_posted(const Envelope& wanted) {
    index_line();
    return posted_.front(wanted);
  }

  void add_unexpected(Message& message, const Envelope& envelope);

  // The oldest unexpected message that `wanted`, which may hold wildcards, accepts.
  Message* find_unexpected(const Envelope& wanted) { return oldest_ != nullptr ? search(wanted) : nullptr; }

  void remove(Message& message);

  // The ends of the list along Message::newer and Message::older.
  Message* oldest_unexpected() const { return oldest_; }
  Message* newest_unexpected() const { return newest_; }
  std::size_t unexpected_depth() const { return depth_; }
  std::size_t deepest_unexpected() const { return std::max(deepest_, deepest_before_); }
  // The greatest depth since the last call of this.
  std::size_t take_unexpected_peak() {
    deepest_before_ = deepest_unexpected();
    return std::exchange(deepest_, depth_);
  }

 private:
  enum Pattern { exact = 0, wild_source = 1, wild_tag = 2, pattern_count = 4 };

  static int pattern_of(const Envelope& wanted) {
    return (wanted.source == any_source ? wild_source : 0) | (wanted.tag == any_tag ? wild_tag : 0);
  }
  static Envelope blurred(Envelope envelope, int pattern);

  static bool accepts(const Envelope& wanted, const Envelope& envelope) {
    return wanted.context == envelope.context &&
           (wanted.source == envelope.source || wanted.source == any_source) &&
           (wanted.tag == envelope.tag || wanted.tag == any_tag);
  }

  void index_line();
  Request* take_receive_out_of_turn(Envelope envelope);
  Message* search(Envelope wanted);
  void index(Message& message, int pattern);

  Request* first_in_line_ = nullptr;
  Request* last_in_line_ = nullptr;
  KeyedQueues<Request> posted_;  // all older than those in line
  std::uint64_t receives_posted_ = 0;
  std::size_t wild_receives_ = 0;

  KeyedQueues<Message> unexpected_;
  std::array<bool, pattern_count> indexed_{true};
  Message* oldest_ = nullptr;
  Message* newest_ = nullptr;
  std::size_t depth_ = 0;
  std::size_t deepest_ = 0;
  std::size_t deepest_before_ = 0;
};

}  // namespace plait
