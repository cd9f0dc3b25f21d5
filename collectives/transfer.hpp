// The messages of a collective. An envelope's source is the sender's number as a peer, so that the teams of
// one call need no contexts of their own.
#pragma once

#include <array>
#include <utility>
#include <vector>

#include "collectives/task.hpp"

namespace plait::coll {

// One message, to be awaited. A failure goes to the Call. The default is done.
class [[nodiscard]] Transfer {
 public:
  static Transfer send(Call& call, int job_rank, const Buffer& data) {
    return send_with(call, call.context, call.tag, job_rank, data);
  }
  static Transfer receive(Call& call, int job_rank, const Buffer& buffer) {
    return receive_with(call, call.context, call.tag, job_rank, buffer);
  }
  static Transfer send_over(Call& call, const Bridge& bridge, const Buffer& data) {
    return send_with(call, bridge.context, bridge.tag, bridge.remote_leader, data);
  }
  static Transfer receive_over(Call& call, const Bridge& bridge, const Buffer& buffer) {
    return receive_with(call, bridge.context, bridge.tag, bridge.remote_leader, buffer);
  }

  Transfer() = default;
  Transfer(Transfer&& other) noexcept
      : call_(other.call_), request_(std::exchange(other.request_, nullptr)) {}
  Transfer& operator=(Transfer&& other) noexcept {
    std::swap(call_, other.call_);
    std::swap(request_, other.request_);
    return *this;
  }
  ~Transfer() {
    if (request_ != nullptr) [[unlikely]]
      abandon();
  }

  bool is_over() const { return request_ == nullptr; }
  // Takes the outcome and gives true, if the message is done.
  bool try_finish();
  void notify(Waiter& waiter) { request_->notify(waiter); }

  auto operator co_await() {
    struct Awaiter {
      Transfer& transfer;
      bool await_ready() const { return transfer.is_over() || transfer.request_->done(); }
      void await_suspend(TaskFrame frame) const { transfer.notify(frame.promise()); }
      void await_resume() const {
        if (!transfer.is_over()) transfer.try_finish();
      }
    };
    return Awaiter{*this};
  }

 private:
  Transfer(Call& call, Request* request) : call_(&call), request_(request) {
    if (request != nullptr && !request->done()) call.transfers.push_back(request->entry);
  }

  static Transfer send_with(Call& call, Context context, int tag, int job_rank, const Buffer& data) {
    if (call.is_aborted) [[unlikely]]
      return {};
    const Envelope envelope{context, by_sender, tag};
    return {call, call.engine.send(job_rank, envelope, call.failure ? sign_of_failure(data) : data)};
  }
  static Transfer receive_with(Call& call, Context context, int tag, int job_rank, const Buffer& buffer) {
    if (call.is_aborted) [[unlikely]]
      return {};
    return {call, &call.engine.receive(job_rank, {context, job_rank, tag}, buffer)};
  }

  // A message of the wrong size: empty, or one byte where an empty one is due.
  static Buffer sign_of_failure(const Buffer& data) { return Buffer::dense("", data.bytes == 0 ? 1 : 0); }
  [[gnu::cold]] void report() const noexcept;
  void abandon() noexcept;

  Call* call_ = nullptr;
  Request* request_ = nullptr;
};

// Any number of messages, to be awaited together. After that it is empty again.
class Batch final : Waiter {
 public:
  void add(Transfer transfer);

  auto operator co_await() {
    struct Awaiter {
      Batch& batch;
      bool await_ready() const { return batch.try_finish(); }
      void await_suspend(TaskFrame frame) const {
        batch.task_ = &frame.promise();
        batch.last().notify(batch);
      }
      void await_resume() const {}
    };
    return Awaiter{*this};
  }

 private:
  Transfer& last() { return more_.empty() ? few_[count_ - 1] : more_.back(); }
  bool try_finish();
  void resume() override;

  std::array<Transfer, 8> few_;
  std::size_t count_ = 0;  // in `few_`
  std::vector<Transfer> more_;
  Waiter* task_ = nullptr;
};

}  // namespace plait::coll
