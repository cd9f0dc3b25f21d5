#include "rma/payloads.hpp"

namespace plait::rma {

Payloads::~Payloads() {
  for (const Payload& payload : open_) engine_.release(*payload.message);
}

template <class Begin>
void Payloads::add(Request* request, const Begin& begin) {
  std::list<Payload> fresh;
  Payload& payload = fresh.emplace_back(*this, request);
  payload.place = fresh.begin();
  payload.message = begin();
  open_.splice(open_.end(), fresh);
  if (payload.message == nullptr || payload.message->done()) return end(payload);
  payload.message->notify(payload);
}

void Payloads::send(int tag, const Buffer& data, Request* request) {
  add(request, [&] {
    return engine_.send(peer(), {comm_.context(Traffic::one_sided), comm_.rank(), tag}, data);
  });
}

void Payloads::receive(int tag, const Buffer& buffer, Request* request) {
  add(request, [&] {
    return &engine_.receive(peer(), {comm_.context(Traffic::one_sided), rank_, tag}, buffer);
  });
}

void Payloads::Payload::resume() {
  Payloads& payloads = owner;
  payloads.end(*this);
  if (payloads.on_end_) payloads.on_end_();
}

// A target refuses a put by truncating its message, and a get by sending an empty one.
void Payloads::end(Payload& payload) noexcept {
  Fault fault;
  if (Request* message = payload.message) {
    if (message->status.error != ErrorClass::success && message->status.error != ErrorClass::truncate) {
      fault = message->fault;
      if (fault.error_class() != ErrorClass::process_failed) engine_.peers().find(peer())->give_up(fault);
    } else if (!message->is_send && message->status.bytes < message->buffer.bytes) {
      fault = {ErrorClass::rma_range, [this] {
                 return fmt::format("rank {} of {} has not attached that memory", rank_, comm_.name);
               }};
    }
    engine_.release(*message);
  }
  if (Request* request = payload.request) fault ? engine_.fail(*request, fault) : engine_.complete(*request);
  open_.erase(payload.place);
}

}  // namespace plait::rma
