#include "transports/fabric/fabric_transport.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>

#include "base/error.hpp"
#include "base/secret.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"
#include "transports/fabric/hardware.hpp"

namespace plait::fabric {
namespace {

using namespace std::chrono_literals;

// Every rank has all its data by then, so a goodbye is a courtesy that is not worth a long wait.
constexpr auto wait_for_last_ack = 20ms;
constexpr auto wait_for_goodbye = 1s;

// If so many hosts have not answered, and none has, the fault is the fabric's or this host's.
constexpr std::size_t hosts_to_try = 3;
// A library may need one to connect, one to accept, and one to look up a route.
constexpr std::size_t descriptors_for_a_connection = 3;

std::string describe(const RankCard& card) {
  std::vector<std::string> ports;
  ports.reserve(card.ports.size());
  for (const PortCard& port : card.ports) {
    ports.push_back(fmt::format("{} ({}, messages of {} bytes{})", port.device, port.protocol,
                                port.max_message, port.host_only ? ", only within its host" : ""));
  }
  return join(ports, ", ") + (card.lacks_locked_memory ? " under a low `ulimit -l`" : "");
}

int ticks_in(Duration span) {
  return static_cast<int>(std::min(std::ceil(to_seconds(span) / to_seconds(tick_length)), 1e9));
}

Settings timeout_settings(const TransportHost& host) {
  Environment values;
  for (const char* name : {"PLAIT_CONNECT_TIMEOUT", "PLAIT_RECONNECT_TIMEOUT", "PLAIT_FABRIC_TIMEOUT"})
    values[name] = host.setting(name);
  std::vector<std::string> unknown_names;
  return Settings::read(values, unknown_names);
}

}  // namespace

std::unique_ptr<Transport> make_fabric_transport(TransportHost& host, const DeviceFinder& find_devices) {
  return std::make_unique<FabricTransport>(host, find_devices);
}

FabricTransport::FabricTransport(TransportHost& host, const DeviceFinder& find_devices)
    : host_(host),
      rank_(host.rank()),
      size_(host.size()),
      doorbell_(checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "make an eventfd")) {
  const Settings settings = timeout_settings(host);
  ticks_to_connect_ = ticks_in(settings.connect_timeout);
  ticks_to_answer_ = settings.fabric_timeout == 0s ? INT_MAX : std::max(ticks_in(settings.fabric_timeout), 4);
  fill_random(std::as_writable_bytes(std::span(&card_.token, 1)));
  if (settings.fabric_timeout != 0s) stall_watch_.emplace(host, settings);
  open_ports(find_devices());
  responder_ = host.start_thread([this] { respond(); });
}

FabricTransport::~FabricTransport() {
  {
    const auto held = lock();
    stopping_ = true;
  }
  stop_requested_.notify_one();
  responder_.join();
  // The library lets go of the rails' chunks, then they of their registrations, and only then the devices
  // close.
  for (const auto& port : ports_) port->destroy_chunk_endpoint();
  rails_.clear();
}

void FabricTransport::open_ports(std::span<const DeviceOpener> devices) {
  const std::optional<std::string> low_limit = low_locked_memory();
  std::vector<std::string> failures;
  for (const DeviceOpener& open : devices) {
    try {
      ports_.push_back(std::make_unique<Port>(open(), ports_.size(), !low_limit));
      card_.ports.push_back(ports_.back()->card());
      card_.lacks_locked_memory |= card_.ports.back().max_chunk == 0;
      if (stall_watch_) stall_watch_->add_device(card_.ports.back().device);
    } catch (const Shortage& shortage) {
      // For a library, too little locked memory is a lack of memory too, and that does not pass.
      if (shortage.error_class() != ErrorClass::no_mem) throw;
      failures.emplace_back(shortage.what());
    } catch (const Error& error) {
      failures.emplace_back(error.what());
    }
  }
  const std::string causes = join(failures, "; ");
  if (ports_.empty()) fail("{}{}", causes, low_limit ? " (" + *low_limit + ")" : "");
  if (!failures.empty() && !card_.lacks_locked_memory) host_.warn("a device is left out: " + causes);
}

// Of the ranks that it concerns, the lowest speaks for all.
void FabricTransport::warn_of_locked_memory() {
  if (!card_.lacks_locked_memory) return;
  for (int rank = 0; rank < rank_; ++rank) {
    const std::string_view address = host_.address_of(rank);
    if (!address.empty() && decode_rank_card(address).lacks_locked_memory) return;
  }
  host_.warn(fmt::format("large messages are copied, which is slower: {}", low_locked_memory().value_or("")));
}

PortPairs FabricTransport::port_pairs(int peer) const {
  const RankCard theirs = decode_rank_card(host_.address_of(peer));
  if (rank_ < peer) return pair_ports(card_, theirs, host_.is_local(peer));
  PortPairs pairs = pair_ports(theirs, card_, host_.is_local(peer));
  for (auto& [far, near] : pairs) std::swap(far, near);
  return pairs;
}

FabricRail& FabricTransport::rail_for(Port& port, FabricRail::Remote remote) {
  std::vector<FabricRail*>& rails = peers_[remote.rank].rails;
  for (FabricRail* rail : rails) {
    if (&rail->port() == &port) return *rail;
  }
  if (scheduled_.capacity() == rails_.size()) scheduled_.reserve(2 * rails_.size() + 1);
  rails_.push_back(std::make_unique<FabricRail>(*this, port, rails_.size(), std::move(remote)));
  return *rails.emplace_back(rails_.back().get());
}

// Empty if the peer is worth a try. Each try that fails costs the whole timeout.
std::string FabricTransport::why_hopeless(int peer) const {
  if (port_pairs(peer).empty()) {
    return fmt::format("no ports match: here is {}, and there {}", describe(card_),
                       describe(decode_rank_card(host_.address_of(peer))));
  }
  const std::string_view host = host_.host_name(peer);
  if (hosts_missed_.contains(host) && !hosts_reached_.contains(host))
    return "another rank there did not answer";
  if (hosts_missed_.size() >= hosts_to_try && hosts_reached_.empty()) return "no other host has answered";
  return {};
}

void FabricTransport::reached(int peer) {
  peers_.at(peer).answered = true;
  hosts_reached_.emplace(host_.host_name(peer));
}

void FabricTransport::note_lost_rail() {
  if (stall_watch_) stall_watch_->note_lost_rail();
}

bool FabricTransport::awaits_answer(int peer) const {
  const auto held = lock();
  const auto known = peers_.find(peer);
  return known != peers_.end() && std::ranges::any_of(known->second.rails, [&](const FabricRail* rail) {
           return rail->awaits_busy_peer() || (is_starved_ && rail->is_connecting());
         });
}

void FabricTransport::connect(int peer) {
  const auto held = lock();
  errors_.attempt([&] { start_rails_to(peer); });
}

void FabricTransport::start_rails_to(int peer) {
  if (std::string cause = why_hopeless(peer); !cause.empty()) {
    unreachable_.emplace_back(peer, std::move(cause));
    return ring_doorbell();
  }
  const RankCard theirs = decode_rank_card(host_.address_of(peer));
  peers_[peer].asked_for = true;
  for (const auto& [near, far] : port_pairs(peer)) {
    rail_for(*ports_[near], {peer, theirs.token, far, theirs.ports[far]}).start_connecting();
  }
}

void FabricTransport::message_arrived(const MessageHeader& header, std::span<const std::byte> payload) {
  if (header.kind == MessageKind::hello) return hello_arrived(payload);
  if (header.ticket.index < rails_.size()) rails_[header.ticket.index]->on_message(header, payload);
}

void FabricTransport::hello_arrived(std::span<const std::byte> payload) {
  Hello hello;
  try {
    hello = decode_hello({reinterpret_cast<const char*>(payload.data()), payload.size()});
  } catch (const Error&) {
    return;  // not from this job
  }
  if (hello.to_token != card_.token || hello.to_port >= ports_.size()) return;
  if (hello.from_rank < 0 || hello.from_rank >= size_) return;
  rail_for(*ports_[hello.to_port], {hello.from_rank, hello.from_token, hello.from_port, hello.port})
      .on_hello(hello);
}

void FabricTransport::send_failed(FabricRail& rail, std::uint32_t epoch, const char* cause) {
  rail.send_failed(epoch, cause);
}

void FabricTransport::destroy_chunk_endpoint(Port& port, const std::string& cause) {
  for (const auto& rail : rails_) {
    if (&rail->port() == &port && rail->uses_chunk_endpoint()) rail->break_down(cause);
  }
  port.destroy_chunk_endpoint();
}

void FabricTransport::schedule(FabricRail& rail) {
  if (!std::exchange(rail.is_scheduled, true)) scheduled_.push_back(&rail);
  ring_doorbell();
}

void FabricTransport::ring_doorbell() {
  if (armed_ && !std::exchange(doorbell_rang_, true)) eventfd_write(doorbell_.get(), 1);
}

// Each return after a system call is mispredicted, so few calls lie between `poll` and the library.
[[gnu::always_inline]] inline bool FabricTransport::progress(Instant now, bool thorough) {
  bool moved = false;
  for (const auto& port : ports_) {
    moved |= port->poll_messages(*this, now, thorough || port.get() == frame_port_);
    const auto has_chunks = [&](const FabricRail* rail) {
      return &rail->port() == port.get() && rail->has_chunks();
    };
    moved |=
        port->poll_chunks(now, thorough || std::any_of(scheduled_.begin(), scheduled_.end(), has_chunks));
  }
  return serve_scheduled(now) || moved;
}

[[gnu::always_inline]] inline bool FabricTransport::poll_unguarded() {
  if (polls_++ == 0) warn_of_locked_memory();
  last_poll_ = Clock::now();
  polling_host_ = &host_;
  const bool ticks = last_poll_ >= next_tick_;
  const bool moved = progress(last_poll_, std::exchange(has_slept_, false) || ticks);
  if (ticks) tick();
  return report_unreachable() || moved;
}

bool FabricTransport::poll() {
  const auto held = lock();
  bool moved = false;
  if (!errors_.is_broken()) errors_.attempt([&] { moved = poll_unguarded(); });
  errors_.rethrow();
  return moved;
}

bool FabricTransport::serve_scheduled(Instant now) {
  bool moved = false;
  // By index, since serving one rail may add another.
  for (std::size_t i = 0; i < scheduled_.size(); ++i) moved |= scheduled_[i]->serve(now);
  std::erase_if(scheduled_, [](FabricRail* rail) { return !(rail->is_scheduled = rail->needs_service()); });
  return moved;
}

void FabricTransport::tick() {
  next_tick_ = last_poll_ + tick_length;
  if (stall_watch_) stall_watch_->note_life();
  check_descriptors();
  for (const auto& rail : rails_) rail->tick();

  for (auto& [rank, peer] : peers_) {
    if (!peer.asked_for || peer.answered) continue;
    if (!std::all_of(peer.rails.begin(), peer.rails.end(), std::mem_fn(&FabricRail::has_given_up))) continue;
    peer.answered = true;
    std::vector<std::string> outcomes;
    outcomes.reserve(peer.rails.size());
    for (const FabricRail* rail : peer.rails)
      outcomes.push_back(rail->traits().name + ": " + rail->last_fault());
    unreachable_.emplace_back(rank, join(outcomes, "; "));
    hosts_missed_.emplace(host_.host_name(rank));
  }
}

// A library that lacks a descriptor just fails to connect, as if the peer were silent.
void FabricTransport::check_descriptors() {
  is_starved_ = std::ranges::any_of(rails_, &FabricRail::is_connecting) && !errors_.attempt([&] {
    std::array<FileDescriptor, descriptors_for_a_connection> spares;
    for (FileDescriptor& spare : spares)
      spare.reset(checked(fcntl(doorbell_.get(), F_DUPFD_CLOEXEC, 0), "connect over the fabric"));
  });
}

bool FabricTransport::report_unreachable() {
  if (unreachable_.empty()) return false;
  for (const auto& [rank, cause] : std::exchange(unreachable_, {})) host_.unreachable(rank, cause);
  return true;
}

void FabricTransport::respond() {
  auto held = lock();
  while (!stop_requested_.wait_for(held, tick_length, [this] { return stopping_; })) {
    if (stall_watch_) stall_watch_->note_life();
    // A broken transport stays silent, so that its peers give it up.
    if (Clock::now() - last_poll_ < tick_length || errors_.is_broken()) continue;
    polling_host_ = nullptr;
    // A library takes several calls to accept a connection or read a long message, and reports none of them.
    try {
      for (int quiet_rounds = 0; quiet_rounds < 16;)
        quiet_rounds = progress(Clock::now(), true) ? 0 : quiet_rounds + 1;
    } catch (const Error&) {
      continue;  // the engine's next poll meets the same fault, and can report it
    } catch (const std::bad_alloc&) {
      errors_.attempt([] { throw; });
    }
  }
}

bool FabricTransport::arm(Wakeups& wakeups) {
  const auto held = lock();
  const Instant now = Clock::now();
  armed_ = has_slept_ = true;
  wakeups.watch(doorbell_.get(), POLLIN);
  wakeups.wake_after(is_leaving() ? wait_for_last_ack : std::max<Duration>(next_tick_ - now, 0s));
  if (!errors_.empty() || !unreachable_.empty()) return false;
  bool may_sleep = false;
  errors_.attempt([&] {
    may_sleep = std::ranges::all_of(scheduled_, [&](auto* rail) { return rail->arm(wakeups, now); }) &&
                std::ranges::all_of(ports_, [&](auto& port) { return port->arm(wakeups); });
  });
  return may_sleep;
}

void FabricTransport::disarm() {
  const auto held = lock();
  armed_ = false;
  has_slept_ = true;
  eventfd_t rings = 0;
  if (std::exchange(doorbell_rang_, false)) eventfd_read(doorbell_.get(), &rings);
}

bool FabricTransport::shut_down() {
  const auto held = lock();
  const Instant now = Clock::now();
  if (!leaving_since_) leaving_since_ = now;
  bool all_left = true;
  for (const auto& rail : rails_) all_left &= rail->leave(now - *leaving_since_ > wait_for_last_ack);
  return all_left || now - *leaving_since_ > wait_for_goodbye;
}

}  // namespace plait::fabric
