#include "api/objects/activity.hpp"

#include "api/objects/process.hpp"
#include "api/objects/send_buffer.hpp"
#include "api/objects/world.hpp"
#include "engine/engine.hpp"

namespace plait::api {
namespace {

class Completed : public Activity {
 public:
  explicit Completed(const Status& status) : Activity({}, Life::shared), status_(status) {}

  bool is_done() const override { return true; }
  Outcome outcome() override { return {status_}; }
  bool abandon() override { return false; }

 private:
  Status status_;
};

class Flush : public Activity {
 public:
  explicit Flush(const std::shared_ptr<SendBuffer>& buffer)
      : buffer_(buffer), end_(buffer ? buffer->next_number() : 0) {}

  bool is_done() const override { return !buffer_ || buffer_->has_sent_all_before(end_); }

 private:
  std::shared_ptr<SendBuffer> buffer_;
  std::uint64_t end_;
};

}  // namespace

Outcome outcome_of(const Request& request) {
  Outcome outcome{request.status};
  if (request.status.error == ErrorClass::truncate) {
    outcome.status.bytes = request.buffer.bytes;
    outcome.failure.emplace().message = fmt::format(
        "the message from rank {} with tag {} has {} bytes, but the receive buffer holds only {}; check the "
        "counts and datatypes on both sides",
        request.status.source, request.status.tag, request.status.bytes, request.buffer.bytes);
  } else if (request.status.error != ErrorClass::success) {
    outcome.failure.emplace().message = Engine::failure_of(request);
  }
  return outcome;
}

const Fault* interruption_of(const Request& request) {
  const Activity* activity = activity_of(request);
  const Request* receive = activity != nullptr ? activity->parts()[1] : &request;
  if (receive == nullptr || receive->stage != RequestStage::posted || receive->peer != any_source)
    return nullptr;
  return process.world->collectives.acknowledgments().interruption_in(receive->envelope().context);
}

Request& hold(std::unique_ptr<Activity> activity) {
  Request& request = process.engine->open_request();
  process.engine->complete(request);
  request.owner = activity.get();
  request.extension = std::move(activity);
  return request;
}

Request& hold_shared(const Status& status) { return hold(std::make_unique<Completed>(status)); }

Request& hold_flush(const std::shared_ptr<SendBuffer>& buffer) {
  return hold(std::make_unique<Flush>(buffer));
}

}  // namespace plait::api
