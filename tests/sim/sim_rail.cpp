#include "tests/sim/sim_rail.hpp"

#include <algorithm>
#include <utility>

#include "tests/sim/sim_transport.hpp"

namespace plait::sim {
namespace {

constexpr std::size_t frame_window = 1 << 20;
constexpr int most_chunks_in_hand = 2;
constexpr double stall_before_failure = 3;

RailTraits traits_of(const Scenario& scenario, int link, const LinkModel& model) {
  const std::string name = link == memory_link ? "memory" : fmt::format("link{}", link);
  return {.name = name,
          .device = name,
          .max_frame = model.max_frame,
          .max_chunk = model.max_chunk,
          .can_fail = link != memory_link,
          .copies_directly = link == memory_link && scenario.direct_copy,
          .latency = from_seconds(model.latency + 64 / model.bytes_per_second)};
}

}  // namespace

SimRail::SimRail(SimTransport& transport, int peer, int link, const LinkModel& model)
    : Rail(peer, traits_of(transport.fabric.scenario, link, model)),
      transport_(transport),
      fabric_(transport.fabric),
      model_(model),
      link_(link) {}

void SimRail::join(SimRail& one, SimRail& other) {
  one.other_ = &other;
  other.other_ = &one;
  one.reconnect();
}

Port& SimRail::port() const { return fabric_.port(transport_.rank.number, link_); }

bool SimRail::link_is_whole() const {
  if (transport_.rank.is_dead || other_->transport_.rank.is_dead) return false;
  return link_ == memory_link || (!other_->port().is_cut && !port().is_cut);
}

void SimRail::reconnect() {
  if (up_ || other_->up_ || !link_is_whole()) return;
  for (SimRail* end : {this, other_}) {
    end->up_ = true;
    end->broken_ = false;
    end->transport_.deliver([end, life = end->life_] {
      if (life == end->life_) end->transport_.host()->rail_up(*end);
    });
  }
}

void SimRail::later(double time, std::function<void()> action) {
  fabric_.at(time, [this, life = life_, action = std::move(action)]() mutable {
    transport_.deliver([this, life, action = std::move(action)] {
      if (life == life_) action();
    });
  });
}

// What is on its way when the connection breaks is lost from some point on.
void SimRail::arrives_later(double time, std::function<void()> action) {
  if (broken_) return;
  other_->later(time, [this, time, action = std::move(action)] {
    if (!other_->broken_ || time <= other_->last_arrival_) action();
  });
}

SimRail::Passage SimRail::transmit(std::size_t size) {
  const double jitter = fabric_.jitter(20 * model_.latency);
  if (link_ == memory_link) {
    const double copied = transport_.rank.spend(model_.overhead + double(size) / model_.bytes_per_second);
    return {copied, copied + model_.latency + jitter};
  }
  const double start = transport_.rank.spend(model_.overhead);
  Port& out = port();
  Port& in = other_->port();
  // Behind a wrong MTU the connection stalls, and is given up.
  if (size > std::min(out.largest_packet, in.largest_packet)) break_connection(stall_before_failure);
  const double duration = double(size) / std::min(out.bytes_per_second, in.bytes_per_second);
  const double begins = std::max(start, out.sending_until);
  out.sending_until = begins + duration;
  in.receiving_until = std::max(begins + model_.latency, in.receiving_until) + duration;
  if (&in != &out) {
    fabric_.network_bytes += size;
    out.bytes_sent += size;
  }
  return {out.sending_until, in.receiving_until + jitter};
}

std::byte* SimRail::reserve(std::size_t size) {
  const RunningAs simulator(RunningAs::nobody);
  if (size > traits_.max_frame) fail("a frame of {} bytes is too large for its rail", size);
  if (frame_bytes_in_flight_ >= frame_window) {
    wants_room_ = true;
    return nullptr;
  }
  if (fabric_.happens(0.1)) {
    later(transport_.rank.spend(0) + fabric_.jitter(10 * model_.latency), [] {});
    return nullptr;
  }
  reserved_ = std::make_shared<std::vector<std::byte>>(size);
  return reserved_->data();
}

bool SimRail::commit(std::size_t size) {
  const RunningAs simulator(RunningAs::nobody);
  if (!reserved_ || reserved_->size() != size) fail("a commit does not match its reserve");
  held_.push_back(std::exchange(reserved_, nullptr));
  if (link_ != memory_link && fabric_.happens(0.3)) return true;
  flush();
  return false;
}

void SimRail::flush() {
  const RunningAs simulator(RunningAs::nobody);
  for (const Bytes& frame : std::exchange(held_, {})) send_frame(frame);
}

void SimRail::send_frame(const Bytes& frame) {
  if (!transport_.rank.take_step()) return;
  frame_bytes_in_flight_ += frame->size();
  last_frame_arrival_ = std::max(last_frame_arrival_, transmit(frame->size()).arrives);
  arrives_later(last_frame_arrival_, [this, frame, life = life_] {
    const double copying = link_ == memory_link ? double(frame->size()) / model_.bytes_per_second : 0;
    const double done = other_->transport_.rank.spend(model_.overhead + copying);
    if (life == life_) frame_bytes_in_flight_ -= frame->size();
    if (std::exchange(wants_room_, false)) transport_.rank.wake_at(done);
    other_->transport_.host()->frame_arrived(*other_, *frame);
  });
}

Post SimRail::send_chunk(const ChunkHeader& header, const std::byte* data) {
  const RunningAs simulator(RunningAs::nobody);
  if (header.size > traits_.max_chunk) fail("a chunk of {} bytes is too large for its rail", header.size);
  if (chunks_in_hand_ == most_chunks_in_hand) return Post::try_again;
  ++chunks_in_hand_;
  if (!transport_.rank.take_step()) return Post::pending;
  const Passage passage = transmit(header.size);
  const auto bytes = std::make_shared<std::vector<std::byte>>();
  fabric_.at(passage.leaves, [=, this, life = life_] {
    if (life != life_ || broken_) return;
    bytes->assign(data, data + header.size);
    chunk_leaves(header, bytes, passage.arrives);
    later(fabric_.now + fabric_.jitter(50 * model_.latency), [=, this] {
      const bool is_kept = std::equal(bytes->begin(), bytes->end(), data);
      if (!is_kept && !fabric_.scenario.delivered_data_may_change) fail("a chunk changed before it was sent");
      --chunks_in_hand_;
      transport_.host()->chunk_sent(*this, header);
    });
  });
  return Post::pending;
}

void SimRail::chunk_leaves(const ChunkHeader& header, const Bytes& bytes, double arrival) {
  const auto place = std::make_shared<std::byte*>();
  const auto half = std::ptrdiff_t(header.size / 2);
  arrives_later((fabric_.now + arrival) / 2, [=, this] {
    *place = other_->transport_.host()->chunk_destination(*other_, header);
    if (*place != nullptr) std::copy(bytes->begin(), bytes->begin() + half, *place);
  });
  arrives_later(arrival, [=, this] {
    if (*place == nullptr) return;
    other_->transport_.rank.spend(model_.overhead);
    std::copy(bytes->begin() + half, bytes->end(), *place + half);
    other_->transport_.host()->chunk_landed(*other_, header);
  });
}

bool SimRail::read_peer(std::span<std::byte> to, std::uint64_t address) {
  if (broken_ || !link_is_whole() || fabric_.happens(0.1)) return false;
  std::copy_n(reinterpret_cast<const std::byte*>(address), to.size(), to.data());
  transport_.rank.charge_for_memory_work(to.size());
  return true;
}

bool SimRail::write_peer(std::span<const std::byte> from, std::uint64_t address) {
  return read_peer({reinterpret_cast<std::byte*>(address), from.size()},
                   reinterpret_cast<std::uint64_t>(from.data()));
}

void SimRail::break_connection(double notice) {
  if (broken_) return;
  for (SimRail* end : {this, other_}) {
    end->broken_ = true;
    end->last_arrival_ = fabric_.now + fabric_.jitter(20 * model_.latency);
    if (!end->up_) continue;
    end->later(fabric_.now + (fabric_.scenario.shuffle ? fabric_.jitter(notice) : notice), [end] {
      end->go_down();
      end->transport_.host()->rail_down(*end, "it was cut");
    });
  }
}

void SimRail::close() {
  const RunningAs simulator(RunningAs::nobody);
  break_connection(100 * model_.latency);
  go_down();
}

void SimRail::go_down() {
  up_ = false;
  ++life_;
  held_.clear();
  frame_bytes_in_flight_ = 0;
  chunks_in_hand_ = 0;
  fabric_.at(fabric_.now + 10 * model_.latency, [this] { reconnect(); });
}

}  // namespace plait::sim
