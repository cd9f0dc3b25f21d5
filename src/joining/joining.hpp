#pragma once

#include <map>
#include <memory>

#include "collectives/joining.hpp"
#include "engine/protocols/departure.hpp"
#include "joining/lifelines.hpp"
#include "joining/port.hpp"
#include "joining/published_names.hpp"
#include "runtime/launcher_service.hpp"
#include "runtime/runtime.hpp"

namespace plait::joining {

// All that one rank keeps in order to meet other jobs: its ports, its published names and its joined domains.
// Use it inside a Guard.
class Joining final : coll::DomainFactory {
 public:
  Joining(Runtime& runtime, coll::Collectives& collectives);

  LauncherService& launcher() const;
  PublishedNames& names();

  // For finalize. Closes the ports, withdraws the names, and waits until the ranks of every joined domain
  // have what they need, and have let go of it.
  void leave_all();

  std::string open_port();
  // Both throw unless this process has opened it.
  std::shared_ptr<Port> port_named(std::string_view name) const;
  void close_port(std::string_view name);

 private:
  class StartedTransports;

  std::unique_ptr<coll::PendingDomain> begin_domain(coll::DomainPlan plan) override;

  Runtime& runtime_;
  DepartureProtocol departures_;
  Lifelines lifelines_;
  std::map<std::string, std::shared_ptr<Port>, std::less<>> ports_;
  std::optional<PublishedNames> names_;
};

}  // namespace plait::joining
