#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/host_memory.hpp"
#include "base/huge_pages.hpp"
#include "engine/job.hpp"
#include "runtime/card_book.hpp"
#include "runtime/launcher_link.hpp"
#include "runtime/launcher_service.hpp"
#include "runtime/loss_policy.hpp"
#include "runtime/reporter.hpp"
#include "runtime/thread_placement.hpp"

namespace plait {

class Driver;

// The last entries among a card's transports may be none. Their names begin as this one, which holds the
// locator of the rank's HostMemory.
inline constexpr std::string_view host_memory_entry = "@";

// The job of a real rank: it joins through the launcher, and reads the settings.
class ProcessJob final : public Job {
 public:
  // Joins the job, or throws.
  ProcessJob();

  // The steps of the exchange. The last is for when the bootstrap has all cards.
  void write_card(std::vector<Card::TransportEntry> transports);
  void publish_card();
  void read_cards();

  LauncherLink& launcher_link() const { return link_; }
  Bootstrap& bootstrap() const { return link_.bootstrap(); }
  LauncherService& launcher() { return launcher_; }
  const CardBook& cards() const { return cards_; }
  const Reporter& reporter() const { return reporter_; }
  bool has_membarrier() const { return membarrier_; }
  bool is_short_of_quota() const { return threads_.is_short_of_quota(); }
  // As far as the launcher's variables tell, before the exchange.
  bool may_span_hosts() const;
  bool has_lost_a_peer() const { return has_lost_a_peer_; }

  Driver* driver = nullptr;
  const LossPolicy* loss_policy = nullptr;  // until there is one, a loss ends the job

  int rank() const override { return rank_; }
  int size() const override { return cards_.size(); }
  const AddressBook& address_book() const override { return cards_; }
  const Settings& settings() const override { return settings_; }
  std::string_view setting(std::string_view name) const override;
  std::span<std::byte> host_memory() const override;
  Instant now() const override { return Clock::now(); }
  bool note_direct_buffer(std::span<const std::byte> buffer) noexcept override {
    return settings_.huge_pages && huge_pages_.note_use(buffer);
  }
  void warn(std::string_view message) override { reporter_.say("warning", message); }
  void warn_for_all(std::string_view topic, std::string_view message) override {
    reporter_.warn_for_all(topic, message);
  }
  void peer_lost(int peer, const Fault& loss) override;
  void cut_off(const Fault& cause) override { reporter_.abort(1, cause.message()); }
  std::optional<int> loss_that_ends_wildcards(Context context) const override;
  int bulk_threads() const override { return threads_.bulk_threads(); }
  std::thread start_thread(std::function<void()> body) override;
  bool on_program_thread() const override;
  void call_program(FunctionRef<void> code) override;

 private:
  Settings read_settings();
  bool may_be_first_on_host() const;
  void join_host_memory();

  const bool membarrier_;
  Environment environment_ = rank_environment();
  LauncherLink& link_;
  const int rank_;
  Reporter reporter_{bootstrap(), environment_};
  const Settings settings_ = read_settings();
  LauncherService launcher_{environment_, bootstrap().is_own_mpirun()};
  CardBook cards_{bootstrap(), launcher_.job_name()};
  ThreadPlacement threads_;
  double quota_ = no_cpu_quota;
  HugePages huge_pages_;
  std::optional<HostMemory> host_memory_;  // only if other hosts and other ranks of this one may exist
  bool has_lost_a_peer_ = false;
  Fault latest_loss_;
};

}  // namespace plait
