#include "api/objects/performance_variables.hpp"

#include <algorithm>

#include "runtime/runtime.hpp"

namespace plait::api {
namespace {

using VariableKind = PerformanceVariable::Kind;

std::uint64_t unexpected_messages(const Engine& engine) { return engine.matcher().unexpected_depth(); }

std::uint64_t unexpected_bytes(const Engine& engine) {
  std::uint64_t bytes = 0;
  for (const Message* message = engine.matcher().oldest_unexpected(); message != nullptr;
       message = message->newer) {
    if (message->has_payload()) bytes += message->bytes;
  }
  return bytes;
}

template <RequestStage stage>
std::uint64_t requests_in(const Engine& engine) {
  std::uint64_t count = 0;
  engine.for_each_open_request([&](const Request& request) { count += request.stage == stage; });
  return count;
}

std::deque<PerformanceVariable> queue_variables() {
  return {
      {"unexpected_messages", VariableKind::level, "Messages that have arrived before their receive.",
       unexpected_messages},
      {"unexpected_messages_peak", VariableKind::high_watermark,
       "The most unexpected messages at one time, since the handle was made or reset.", unexpected_messages},
      {"unexpected_bytes", VariableKind::level,
       "The data that unexpected messages hold here. A large one's data waits at its sender.",
       unexpected_bytes},
      {"posted_receives", VariableKind::level, "Receives that no message has matched.",
       requests_in<RequestStage::posted>},
      {"queued_sends", VariableKind::level, "Sends that wait for a connection, or for room on it.",
       requests_in<RequestStage::queued>},
      {"unmatched_sends", VariableKind::level, "Large and synchronous sends that wait for their receive.",
       requests_in<RequestStage::announced>},
  };
}

struct RailQuantity {
  std::string_view name;
  VariableKind kind;
  std::string_view description;
  std::uint64_t RailTraffic::*member;
};

constexpr RailQuantity rail_quantities[] = {
    {"rail_bytes_sent", VariableKind::aggregate, "Bytes sent on rails, with headers and what was sent again.",
     &RailTraffic::bytes_sent},
    {"rail_bytes_received", VariableKind::aggregate, "Bytes received on rails, with headers.",
     &RailTraffic::bytes_received},
    {"rail_failovers", VariableKind::counter, "How often a rail to a peer has failed.",
     &RailTraffic::failovers},
    {"rails_up", VariableKind::level, "Rails that are connected now, counted for each peer.",
     &RailTraffic::rails_up},
};

std::uint64_t reading_of(const PerformanceVariable& variable, const Engine& engine) {
  if (!variable.is_of_rails()) return variable.of_queues(engine);
  std::uint64_t sum = 0;
  for (const auto& [device, traffic] : engine.peers().traffic()) {
    if (variable.device.empty() || variable.device == device) sum += traffic.*variable.of_rails;
  }
  return sum;
}

}  // namespace

PerformanceVariables::PerformanceVariables(Runtime* runtime)
    : runtime_(runtime), variables_(queue_variables()) {
  add_rail_variables("");
}

void PerformanceVariables::add_rail_variables(const std::string& device) {
  std::string suffix = device.empty() ? "" : ':' + device;
  std::ranges::replace(suffix, ' ', ':');
  for (const RailQuantity& quantity : rail_quantities) {
    std::string name = std::string(quantity.name) + suffix;
    if (std::ranges::any_of(variables_, [&](const auto& known) { return known.name == name; })) continue;
    variables_.push_back(
        {std::move(name), quantity.kind, quantity.description, nullptr, quantity.member, device});
  }
}

const std::deque<PerformanceVariable>& PerformanceVariables::list() {
  if (runtime_ == nullptr) return variables_;
  const Driver::Guard guard(runtime_->driver());
  for (const auto& [device, traffic] : runtime_->engine().peers().traffic()) add_rail_variables(device);
  return variables_;
}

// A handle keeps what it has summed, and the next engine counts from 0.
void PerformanceVariables::change_runtime(Runtime* next) noexcept {
  for (PerformanceSession& session : sessions) {
    for (PerformanceHandle& handle : session) {
      unless_out_of_memory([&] { update(handle); });
      handle.last_reading = 0;
    }
  }
  runtime_ = next;
}

PerformanceHandle& PerformanceVariables::open(PerformanceSession& session,
                                              const PerformanceVariable& variable) {
  PerformanceHandle handle{variable};
  update(handle);
  handle.reset();
  return session.emplace_back(handle);
}

void PerformanceVariables::update(PerformanceHandle& handle) {
  const PerformanceVariable& variable = handle.variable;
  std::uint64_t reading = 0;
  if (runtime_ != nullptr) {
    const Driver::Guard guard(runtime_->driver());
    reading = reading_of(variable, runtime_->engine());
    if (variable.kind == VariableKind::high_watermark)
      raise_high_watermarks(runtime_->engine().take_unexpected_peak());
  }
  if (variable.kind == VariableKind::level) handle.value = reading;
  if (variable.is_sum() && handle.is_running) handle.value += reading - handle.last_reading;
  handle.last_reading = reading;
}

// The engine keeps one peak, which all handles share.
void PerformanceVariables::raise_high_watermarks(std::uint64_t peak) {
  for (PerformanceSession& session : sessions) {
    for (PerformanceHandle& handle : session) {
      if (handle.variable.kind == VariableKind::high_watermark) handle.value = std::max(handle.value, peak);
    }
  }
}

}  // namespace plait::api
