#pragma once

#include <functional>
#include <list>

#include "comm/comm.hpp"
#include "engine/engine.hpp"

namespace plait::rma {

// The data of the large puts and gets between two ranks of a window. It goes as messages, so it is striped
// over the rails or copied directly, and lands in place. A message that fails takes the link with it, unless
// a death has broken the window.
class Payloads {
 public:
  // `on_end` is called from progress, after a message has ended that did not end at once.
  Payloads(Engine& engine, const Comm& comm, int rank, std::function<void()> on_end = {})
      : engine_(engine), comm_(comm), rank_(rank), on_end_(std::move(on_end)) {}
  Payloads(const Payloads&) = delete;
  ~Payloads();

  // `request` ends with the message, unless it is null or these throw.
  void send(int tag, const Buffer& data, Request* request = nullptr);
  void receive(int tag, const Buffer& buffer, Request* request = nullptr);

  std::size_t open() const { return open_.size(); }
  std::uint64_t begun() const { return begun_; }
  // Whether that many of the first have ended.
  bool have_ended(std::uint64_t count) const { return open_.empty() || open_.front().number >= count; }

 private:
  struct Payload final : Waiter {
    Payload(Payloads& of, Request* for_request) : owner(of), request(for_request) {}
    void resume() override;

    Payloads& owner;
    Request* request;
    Request* message = nullptr;
    std::uint64_t number = owner.begun_++;
    std::list<Payload>::iterator place;
  };

  int peer() const { return comm_.group().job_rank(rank_); }
  template <class Begin>
  void add(Request* request, const Begin& begin);
  void end(Payload& payload) noexcept;

  Engine& engine_;
  const Comm& comm_;
  const int rank_;
  std::function<void()> on_end_;
  std::list<Payload> open_;
  std::uint64_t begun_ = 0;
};

}  // namespace plait::rma
