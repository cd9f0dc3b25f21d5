// The performance variables of the tool interface, and the values that a tool's handles keep of them.
#pragma once

#include <cstdint>
#include <deque>
#include <list>
#include <string>
#include <string_view>

#include "engine/peers/rail_traffic.hpp"

namespace plait {
class Engine;
class Runtime;
}  // namespace plait

namespace plait::api {

struct PerformanceVariable {
  enum class Kind : std::uint8_t { level, high_watermark, counter, aggregate };

  // Only a sum can be stopped.
  bool is_sum() const { return kind == Kind::counter || kind == Kind::aggregate; }
  bool is_of_rails() const { return of_rails != nullptr; }

  std::string name;
  Kind kind;
  std::string_view description;
  // One of these two gives the reading.
  std::uint64_t (*of_queues)(const Engine&) = nullptr;
  std::uint64_t RailTraffic::*of_rails = nullptr;
  std::string device;  // empty: all rails
};

struct PerformanceHandle {
  void reset() { value = variable.is_sum() ? 0 : last_reading; }

  const PerformanceVariable& variable;
  bool is_running = !variable.is_sum();
  std::uint64_t value = 0;
  std::uint64_t last_reading = 0;
};

using PerformanceSession = std::list<PerformanceHandle>;

// It reads the engine only when asked, so the engine pays nothing for it. Call it outside any Guard.
class PerformanceVariables {
 public:
  // The runtime is null while MPI does not run, and every reading is 0 then.
  explicit PerformanceVariables(Runtime* runtime);
  void change_runtime(Runtime* next) noexcept;

  // Those of a device are added when its first rail has come up. A variable keeps its place.
  const std::deque<PerformanceVariable>& list();

  PerformanceHandle& open(PerformanceSession& session, const PerformanceVariable& variable);
  // Brings the handle's value up to now. Do so before each use or change of it.
  void update(PerformanceHandle& handle);

  std::list<PerformanceSession> sessions;

 private:
  void add_rail_variables(const std::string& device);
  void raise_high_watermarks(std::uint64_t peak);

  Runtime* runtime_;
  std::deque<PerformanceVariable> variables_;
};

}  // namespace plait::api
