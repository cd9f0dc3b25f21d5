#include "joining/joining.hpp"

#include "base/text.hpp"
#include "collectives/collectives.hpp"
#include "joining/joint_book.hpp"
#include "runtime/process_job.hpp"
#include "runtime/transport_start.hpp"

namespace plait::joining {

class Joining::StartedTransports final : public coll::PendingDomain {
 public:
  StartedTransports(Joining& owner, coll::DomainPlan plan)
      : owner_(owner),
        book_(std::make_shared<JointBook>(std::move(plan))),
        domain_(&engine().peers().join(book_)) {}
  ~StartedTransports() override {
    if (domain_ != nullptr) engine().remove(*domain_);
  }

  void start(bool spans_hosts) {
    ProcessJob& job = owner_.runtime_.process_job();
    const PeerWatch watch = has_other_launchers(*book_) ? PeerWatch::by_transport : PeerWatch::by_launcher;
    std::list<std::string> texts;
    Card card = job.cards().card_of(job.rank());
    card.transports = start_transports(engine(), *domain_, spans_hosts, watch, texts);
    for (const Card::TransportEntry& entry : card.transports) {
      if (!entry.address.empty()) continue;
      const std::string cause =
          fmt::format("the {} transport cannot start for the other job: {}", entry.name, entry.failure);
      if (domain_->carriers.empty()) fail("{}", cause);
      engine().peers().links.warn_once("joining " + std::string(entry.name), cause);
    }
    card_ = card.write();
  }

  std::string card() const override { return card_; }

  Domain& open(std::vector<std::string> cards) override {
    book_->read(std::move(cards));
    engine().open(*domain_);
    owner_.departures_.adopt(*domain_);
    Domain& domain = *std::exchange(domain_, nullptr);
    owner_.lifelines_.connect(domain);
    owner_.runtime_.driver().watch_rails_from_now();
    return domain;
  }

 private:
  Engine& engine() const { return owner_.runtime_.engine(); }

  Joining& owner_;
  std::shared_ptr<JointBook> book_;
  Domain* domain_;  // until it is open
  std::string card_;
};

Joining::Joining(Runtime& runtime, coll::Collectives& collectives)
    : runtime_(runtime), departures_(runtime.engine()), lifelines_(runtime.engine()) {
  collectives.domain_factory = this;
}

LauncherService& Joining::launcher() const { return runtime_.process_job().launcher(); }

PublishedNames& Joining::names() {
  if (names_) return *names_;
  runtime_.complete_exchange();  // which may be what names this job
  const Job& job = runtime_.job();
  return names_ ? *names_
                : names_.emplace(std::string(job.setting("HOME")), job.address_book().name_of(job.rank()));
}

void Joining::leave_all() {
  names_.reset();
  ports_.clear();
  Engine& engine = runtime_.engine();
  if (!engine.peers().has_joined_domains()) return;
  engine.drain().begin(DrainProtocol::Scope::joined_domains);
  runtime_.driver().wait_until([&engine] { return engine.drain().is_drained(); });
  departures_.leave_all();
  runtime_.driver().wait_until([this] { return !departures_.is_leaving_any(); });
  engine.drain().end();
}

std::string Joining::open_port() {
  auto port = std::make_shared<Port>(runtime_.job().settings());
  return ports_.emplace(port->name().text(), port).first->first;
}

std::shared_ptr<Port> Joining::port_named(std::string_view name) const {
  const auto port = ports_.find(trim(name));
  if (port == ports_.end())
    fail(ErrorClass::port,
         "this process has no open port of that name; only the one that called MPI_Open_port can use it so");
  return port->second;
}

void Joining::close_port(std::string_view name) {
  port_named(name)->close();
  ports_.erase(ports_.find(trim(name)));
}

std::unique_ptr<coll::PendingDomain> Joining::begin_domain(coll::DomainPlan plan) {
  const bool spans_hosts = plan.spans_hosts;
  auto domain = std::make_unique<StartedTransports>(*this, std::move(plan));
  domain->start(spans_hosts);
  return domain;
}

}  // namespace plait::joining
