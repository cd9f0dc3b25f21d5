// How the transports of a domain come and go.
#include <algorithm>

#include "engine/death_watch.hpp"
#include "engine/engine_core.hpp"

namespace plait {

Transport& EngineCore::attach(Domain& domain, std::string name, const TransportFactory& create) {
  auto attachment = std::make_unique<Attachment>(*this, domain, std::move(name));
  attachment->transport = create(*attachment);
  attachment->carrier.transport = attachment->transport.get();
  domain.carriers.reserve(domain.carriers.size() + 1);
  polled_.reserve(polled_.size() + 1);
  Attachment& attached = *attachments_.emplace_back(std::move(attachment));
  domain.carriers.push_back(&attached.carrier);
  if (domain.shared_memory == nullptr) domain.shared_memory = attached.shared_memory();
  if (domain.is_open) start_polling(attached.carrier);
  return *attached.transport;
}

void EngineCore::open(Domain& domain) {
  polled_.reserve(polled_.size() + domain.carriers.size());
  for (Carrier* carrier : domain.carriers) start_polling(*carrier);
  domain.is_open = true;
  if (peers_.links.deaths != nullptr) peers_.links.deaths->repeat_news();
}

// The preferred transport is polled last, so that no other poll delays the call that its frame completes.
void EngineCore::start_polling(Carrier& carrier) {
  polled_.insert(polled_.begin(), &carrier);
  preferred_ = polled_.back()->transport;
}

void EngineCore::stop_polling(Carrier& carrier) noexcept {
  carrier.is_broken = true;
  std::erase(polled_, &carrier);
  if (!polled_.empty()) preferred_ = polled_.back()->transport;
}

void EngineCore::close_links(const Domain& domain) noexcept {
  for (Peer* peer : peers_.known()) {
    if (domain.has(peer->id())) peer->shut_down();
  }
  // Only finalize leaves any, and those have no transfer under way.
  for_each_open_request([&](Request& request) {
    if (domain.has(request.peer)) fail(request, Fault(ErrorClass::other, "the peer has disconnected"));
  });
}

bool EngineCore::shut_down(const Domain& domain) noexcept {
  bool finished = true;
  for (Carrier* carrier : domain.carriers) {
    try {
      finished &= carrier->is_broken || carrier->transport->shut_down();
    } catch (...) {
      stop_polling(*carrier);
    }
  }
  return finished;
}

void EngineCore::remove(Domain& domain) noexcept {
  for (Carrier* carrier : domain.carriers) stop_polling(*carrier);
  for (Peer* peer : peers_.known()) {
    if (!domain.has(peer->id())) continue;
    peer->shut_down();
    peer->close();
    peers_.keep_traffic_of(*peer);
    for (Protocol& protocol : protocols_.all()) protocol.peer_lost(*peer);
  }
  for_each_message([&](Message& message) {
    if (domain.has(message.peer)) forget(message);
  });
  for (Protocol& protocol : protocols_.all()) protocol.domain_left(domain);
  for (std::unique_ptr<Attachment>& attachment : attachments_) {
    if (std::ranges::count(domain.carriers, &attachment->carrier) != 0) attachment.reset();
  }
  std::erase(attachments_, nullptr);
  peers_.remove(domain);
}

}  // namespace plait
