#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/pool.hpp"
#include "engine/failure_path.hpp"
#include "engine/invariant.hpp"
#include "engine/job.hpp"
#include "engine/matcher.hpp"
#include "engine/peers/attachment.hpp"
#include "engine/peers/directory.hpp"
#include "engine/protocol.hpp"
#include "engine/request.hpp"

namespace plait {

// What every protocol builds on: requests, matching, peers and progress. It has no protocol of its own, so
// one can be tested on it alone. Nothing here blocks or locks: one thread at a time calls in, and calls
// progress until what it wants is done.
class EngineCore {
 public:
  using TransportFactory = std::function<std::unique_ptr<Transport>(TransportHost&)>;

  explicit EngineCore(Job& job) : job_(job), peers_(job) {}
  EngineCore(const EngineCore&) = delete;
  ~EngineCore() { tear_down(); }

  Job& job() const { return job_; }
  PeerDirectory& peers() { return peers_; }
  const PeerDirectory& peers() const { return peers_; }
  ProtocolTable& protocols() { return protocols_; }
  FailurePath& failures() { return failures_; }
  const FailurePath& failures() const { return failures_; }

  // --- Requests (requests.cpp)

  Request& make_request(RequestStage stage, int peer, const Envelope& envelope, const Buffer& buffer);
  // For a call that must begin two operations or none.
  void make_room_for_two_requests() { requests_.make_room_for_two(); }
  // A request for a higher layer, which ends it with complete and may begin it again with reopen.
  Request& open_request() { return make_request(RequestStage::external, any_source, {}, {}); }
  void reopen(Request& request);
  void complete(Request& request) noexcept;
  // Takes a posted receive out of the matcher, or a queued send out of its queue. It must then be completed.
  void withdraw(Request& request) noexcept;
  // Completes a request with an error. Only one that is posted or queued, or whose peer's link is closed.
  void fail(Request& request, const Fault& fault) noexcept;
  // Makes the next progress say that something moved, for those who wait on FailurePath::obstacle.
  void note_failure() {
    has_failures_to_tell_ = true;
    ++setbacks_;
  }
  // Changes with each call of these two, so that a wait for many requests knows when to look at them all.
  std::uint64_t setbacks() const { return setbacks_; }
  // Why `fail` ended a request.
  static std::string_view failure_of(const Request& request) { return request.fault.message(); }
  // Gives a request back. If it is not done, its operation goes on unobserved.
  void release(Request& request) noexcept;
  // Null unless a request with this id is in use.
  Request* find_request(std::uint32_t id) const;
  const Pool<Request>& requests() const { return requests_; }
  // Every send and receive that is not done. The action may complete it.
  template <class Action>
  void for_each_open_request(const Action& action) const {
    for (std::uint32_t id = 0; id < requests_.size(); ++id) {
      Request& request = *requests_.find(id);
      if (!request.done() && request.stage != RequestStage::external) action(request);
    }
  }

  // --- Matching (matching.cpp)

  // `peer` is the source's number in the directory, or any_source. The request may be done already. If this
  // throws, nothing has begun.
  Request& receive(int peer, const Envelope& wanted, const Buffer& buffer);
  // Looks among the messages that have arrived; it does not progress.
  Message* probe(const Envelope& wanted) { return matcher_.find_unexpected(wanted); }
  Request* find_posted(const Envelope& wanted) { return matcher_.find_posted(wanted); }
  // Only receive_claimed can get the message from now on.
  void claim(Message& message);
  Request& receive_claimed(Message& message, const Buffer& buffer);

  // For a protocol that has a message: the oldest posted receive for it, which has noted the match, or null.
  Request* match(const Peer& from, const Envelope& envelope, std::size_t bytes);
  // The record of a message that found none. The protocol fills in the rest, and passes it to `keep`.
  Message& make_message(const MessageSource& source, const Peer& from, std::size_t bytes);
  void keep(Message& message, const Envelope& envelope) noexcept;
  // Ends a message that is waiting. `discard` tells its source.
  void discard(Message& message) noexcept;
  void forget(Message& message) noexcept;
  // Every message that is waiting, claimed or not. The action may end it.
  template <class Action>
  void for_each_message(const Action& action) const {
    for (std::uint32_t id = 0; id < messages_.size(); ++id) {
      if (Message& message = *messages_.find(id); message.source != nullptr) action(message);
    }
  }
  const Matcher& matcher() const { return matcher_; }
  std::size_t take_unexpected_peak() { return matcher_.take_unexpected_peak(); }
  // Brackets the time in which Protocol::screen is called. Outside all of them, that costs one test.
  void begin_screening() { ++screeners_; }
  void end_screening() { --screeners_; }
  // False as long as no peer is lost and nothing is revoked.
  bool is_screening() const { return screeners_ != 0; }
  // From now on it is called for messages in any case.
  void keep_screening_messages() { screens_messages_ = true; }

  // --- Progress (progress.cpp)

  // Moves whatever can move, without waiting. Returns whether anything did.
  bool progress() noexcept;
  // The same, but it polls only the preferred transport.
  bool progress_on_preferred_transport() noexcept;
  // The part of it that delivers what has arrived.
  bool poll_transports() noexcept;
  // Sends frames that are held for a burst.
  void flush() noexcept {
    if (!peers_.links.active.empty()) flush_active();
  }
  // Resumes the waiter, once, from the first progress in which it is ready. Whoever makes it ready from
  // another process must call SharedMemory::wake.
  void watch(Waiter& waiter) noexcept {
    waiter.stop_waiting();
    watched_.push_back(waiter);
  }

  // For a waiter that time makes ready: no sleep lasts past this. Ask again each time that it is not ready.
  void wake_by(Instant time) { alarm_ = std::min(alarm_, time); }
  // For waiters that another thread makes ready: no sleep goes on while this descriptor is readable.
  void wake_on(std::optional<int> descriptor) { doorbell_ = descriptor; }

  // Brackets work that should advance while the program computes. A request's ends with it.
  void begin_background_work() { ++background_work_; }
  void end_background_work() { --background_work_; }
  void count_as_background_work(Request& request) {
    background_work_ += !std::exchange(request.is_large, true);
  }
  bool has_background_work() const { return background_work_ != 0 || !peers_.links.active.empty(); }
  // Brackets a time in which peers may ask for something that no call of the program waits for.
  void begin_service() { ++services_; }
  void end_service() { --services_; }
  bool is_serving() const { return services_ != 0; }
  void note_service_request() { has_had_service_request_ = true; }
  // Whether there was one since the last call.
  bool take_service_request() { return std::exchange(has_had_service_request_, false); }
  // Whether a progress thread has anything to look after.
  bool needs_attendance() const {
    return (background_work_ | services_) != 0 || !peers_.links.active.empty() || has_rails_that_can_fail();
  }
  // Such rails need an eye on them even when there is no work.
  bool has_rails_that_can_fail() const { return peers_.links.has_rails_that_can_fail; }

  // As those of Transport, for all transports.
  bool arm(Wakeups& wakeups) noexcept;
  void disarm() noexcept;
  bool shut_down() noexcept;

  // --- Transports (transports.cpp)

  // A domain's transports are preferred in the order in which they are attached. Those of a joined domain are
  // not polled until it is opened, once its book is complete.
  Transport& attach(Domain& domain, std::string name, const TransportFactory& create);
  void open(Domain& domain);
  // For a joined domain that no member needs any more: the steps of its end, in this order, and outside any
  // transport. One that was never opened needs only the last.
  void close_links(const Domain& domain) noexcept;
  bool shut_down(const Domain& domain) noexcept;
  void remove(Domain& domain) noexcept;
  void stop_polling(Carrier& carrier) noexcept;
  std::span<const std::unique_ptr<Attachment>> attachments() const { return attachments_; }
  // With this peer, and the others of its domain. Null if no transport offers it.
  SharedMemory* shared_memory(int peer) const { return peers_.domain_of(peer).shared_memory; }

  // Aborts unless all is as it must be between two calls (invariants.cpp).
  void check_invariants() const;

 protected:
  // Stops the transports, and destroys what higher layers have left with requests.
  void tear_down() noexcept;

 private:
  // Receives that may take a rendezvous, which needs an answer even while the program computes.
  static constexpr std::size_t large_receive = 8 << 10;

  void finish(Request& request) noexcept;
  void recycle(Request& request) noexcept;
  static void retain_layout(Request& request);
  static void drop_belongings(Request& request) noexcept;

  void deliver(Message& message, Request& receive) noexcept;
  void take_out(Message& message) noexcept;
  void free_message(Message& message) noexcept;
  void screen(Request& receive) noexcept;

  template <class Call>
  void for_each_transport(const Call& call) noexcept;
  void start_polling(Carrier& carrier);
  bool follow_up(bool moved) noexcept;
  bool advance_active() noexcept;
  void flush_active() noexcept;
  bool resume_waiters() noexcept;
  void check_invariants_now_and_then();

  Job& job_;
  std::vector<Carrier*> polled_;
  Transport* preferred_ = nullptr;  // that of the last of them
  IntrusiveList<Waiter, Waiter> resumable_;
  IntrusiveList<Waiter, Waiter> watched_;
  Instant alarm_ = Instant::max();
  std::optional<int> doorbell_;
  std::size_t background_work_ = 0;
  std::size_t services_ = 0;
  bool has_had_service_request_ = false;
  unsigned screeners_ = 0;
  bool screens_messages_ = false;
  bool has_failures_to_tell_ = false;
  PeerDirectory peers_;
  Pool<Request> requests_;
  Matcher matcher_;
  Pool<Message> messages_;
  FailurePath failures_{*this, peers_.links};
  ProtocolTable protocols_;
  std::size_t unchecked_steps_ = 0;
  std::uint64_t setbacks_ = 0;
  std::vector<std::unique_ptr<Attachment>> attachments_;
};

}  // namespace plait

#include "engine/fast_path.hpp"
