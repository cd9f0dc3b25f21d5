#pragma once

#include <array>

#include "rma/payloads.hpp"
#include "rma/window_state.hpp"

namespace plait::rma {

// The target's end of the streams from an origin that cannot reach its memory. It carries the requests out in
// order, on whichever thread runs the engine. One that has to wait holds up those behind it.
class RemoteOrigin final : public ListHook<>, Waiter {
 public:
  // `lock_holders` are the window's remote origins that hold this rank's lock.
  RemoteOrigin(WindowState& window, int rank, IntrusiveList<RemoteOrigin>& lock_holders);

  void requests_arrived(Frame records);
  // Goes on with the requests that had to wait.
  void proceed() noexcept;
  void peer_lost() noexcept;
  // As Window::break_off.
  void break_off() noexcept;

  // These let the origin's next MPI_Win_start pass, and tell of its MPI_Win_complete.
  void post();
  bool has_completed() const { return completions_ == posts_; }
  // Whether all its operations from before the window's next fence are complete here.
  bool has_reached_fence() const { return fences_ > window_.fences_passed; }
  // The messages that read or write the window.
  const Payloads& payloads() const { return payloads_; }

 private:
  struct Piece {
    Buffer access;  // the whole of it, with an offset as its base
    std::size_t start;
  };

  template <class Delivery>
  void serve(const Delivery& deliver);
  bool execute(const Record& head, Frame bytes);
  bool synchronize(const Record& request);
  void learn_layout(const Record& head, Frame description);
  Piece read_piece(const Record& head, Frame bytes) const;
  void access(const Record& head, Frame bytes);
  void refuse(const Record& head, const Buffer& target);
  std::byte* reply_with_data(std::uint32_t size);
  void return_credit(RecordKind kind);
  void send_replies();

  bool acquire_lock(LockType type);
  void release_lock();
  void publish_holder() const;
  bool has_news_of_holder() const;
  void tell_holder(std::optional<int> holder);
  bool is_ready() override;
  void resume() override;

  WindowState& window_;
  const int rank_;
  Peer& peer_;
  InStream requests_;
  OutStream replies_;
  Payloads payloads_;
  std::array<LayoutPtr, layout_slots> layouts_;
  std::uint64_t credit_owed_ = 0;

  std::uint64_t fences_ = 0;
  std::uint64_t posts_ = 0;
  std::uint64_t completions_ = 0;

  IntrusiveList<RemoteOrigin>& lock_holders_;
  std::optional<LockClaim> claim_;  // from the request for the lock until its release
  bool waits_for_lock_ = false;
  bool is_broken_ = false;
  std::optional<int> told_holder_;
  Instant told_at_{};
};

}  // namespace plait::rma
