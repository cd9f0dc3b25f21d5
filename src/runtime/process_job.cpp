#include "runtime/process_job.hpp"

#include <cstring>

#include "base/site_defaults.hpp"
#include "base/text.hpp"
#include "runtime/driver.hpp"
#include "runtime/membarrier.hpp"
#include "runtime/rail_report.hpp"

namespace plait {
namespace {

// Room for about 8,000 paths. Only the pages in use take memory.
constexpr std::size_t host_memory_size = 1 << 20;

// As host_memory_entry, for digest_of_shared_defaults.
constexpr std::string_view site_defaults_entry = "@site";

// Under another launcher than mpirun, each host has read its own file.
std::string digest_of_own_defaults(const ProcessJob& job, const Environment& environment) {
  return job.setting("PLAIT_JOB_HOST_CPUS").empty() ? digest_of_shared_defaults(environment) : "";
}

}  // namespace

ProcessJob::ProcessJob()
    : membarrier_(register_for_membarrier()),
      link_(LauncherLink::of_process(environment_)),
      rank_(bootstrap().rank()),
      threads_(std::string(setting("PLAIT_JOB_HOST_CPUS")), std::string(setting("PLAIT_JOB_OWN_CPUS")),
               settings_.progress_threads) {
  try {
    if (may_span_hosts() && setting("MPI_LOCALNRANKS") != "1") host_memory_.emplace(host_memory_size);
  } catch (const std::exception&) {
    host_memory_.reset();  // this rank then learns by itself
  }
}

Settings ProcessJob::read_settings() {
  try {
    std::vector<std::string> notes;
    complete_settings(environment_, notes);
    Settings settings = Settings::read(environment_, notes);
    // Plait's own mpirun has said all this already.
    if (rank_ != 0 || environment_.contains("PLAIT_JOB_HOST_CPUS")) notes.clear();
    for (const std::string& note : notes) warn(note);
    return settings;
  } catch (const Error& error) {
    reporter_.abort(1, error.what());
  }
}

std::string_view ProcessJob::setting(std::string_view name) const {
  const auto variable = environment_.find(name);
  return variable != environment_.end() ? trim(variable->second) : std::string_view();
}

bool ProcessJob::may_span_hosts() const {
  return size() > 1 && parse_number<int>(setting("MPI_LOCALNRANKS")) != size() &&
         parse_number<int>(setting("OMPI_COMM_WORLD_LOCAL_SIZE")) != size();
}

bool ProcessJob::may_be_first_on_host() const {
  return parse_number<int>(setting("MPI_LOCALRANKID")).value_or(0) == 0 &&
         parse_number<int>(setting("OMPI_COMM_WORLD_LOCAL_RANK")).value_or(0) == 0;
}

std::span<std::byte> ProcessJob::host_memory() const {
  return host_memory_ ? host_memory_->bytes() : std::span<std::byte>();
}

void ProcessJob::join_host_memory() {
  for (const int neighbour : cards_.neighbours()) {
    const std::string_view published = cards_.address_of(neighbour, host_memory_entry);
    HostMemory::Locator locator;
    if (published.size() != sizeof locator) continue;
    std::memcpy(&locator, published.data(), sizeof locator);
    host_memory_->join(locator);
    return;
  }
}

void ProcessJob::write_card(std::vector<Card::TransportEntry> transports) {
  if (host_memory_ && may_be_first_on_host()) {
    const HostMemory::Locator& locator = host_memory_->locator();
    transports.push_back({host_memory_entry, {reinterpret_cast<const char*>(&locator), sizeof locator}, {}});
  }
  const std::string digest = digest_of_own_defaults(*this, environment_);
  if (!digest.empty()) transports.push_back({site_defaults_entry, digest, {}});
  const std::string key = key_of_this_host();
  const std::string cpus = threads_.own_cpus().list();
  const bool is_profiled = settings_.profile || !settings_.trace.empty();
  cards_.write({key, reporter_.host_name(), cpus, threads_.own_cpus().package(), membarrier_, is_profiled,
                std::move(transports)});
}

void ProcessJob::publish_card() {
  link_.resume();
  cards_.publish();
  // This is read while the cards travel. A rank that is alone never waits.
  if (size() > 1) quota_ = cpu_quota();
}

void ProcessJob::read_cards() {
  cards_.read_all();
  if (cards_.address_of(0, site_defaults_entry) != cards_.address_of(rank_, site_defaults_entry)) {
    fail(
        "this rank and rank 0 on {} have different defaults for PLAIT_ALGORITHMS, PLAIT_CHECK or "
        "PLAIT_REPRODUCIBLE; make {} the same on all hosts",
        cards_.card_of(0).host_name, site_defaults_file());
  }
  if (host_memory_) join_host_memory();
  threads_.learn_neighbours(int(cards_.neighbours().size()), cards_.cpus_of_ranks_on(cards_.host_of(rank_)),
                            quota_);
}

// A send that has completed may not have arrived. If no handler could take an error, the job ends now rather
// than wait for that message.
void ProcessJob::peer_lost(int peer, const Fault& loss) {
  has_lost_a_peer_ |= peer < size();
  const Fault explained(loss.error_class(), [&] {
    const bool is_out_of_reach = loss.error_class() == ErrorClass::other && peer < size();
    return fmt::format("{}{}", loss.message(), is_out_of_reach ? advice_on_reaching(cards_, peer) : "");
  });
  if (loss_policy == nullptr || loss_policy->is_fatal(peer)) reporter_.abort(1, explained.message());
  // The ranks of another job are lost together.
  if (std::exchange(latest_loss_, loss).message() != loss.message()) warn(explained.message());
}

std::optional<int> ProcessJob::loss_that_ends_wildcards(Context context) const {
  return loss_policy != nullptr ? loss_policy->loss_that_ends_wildcards(context) : std::nullopt;
}

std::thread ProcessJob::start_thread(std::function<void()> body) {
  return threads_.start([this, body = std::move(body)] {
    try {
      body();
    } catch (const std::exception& error) {
      reporter_.abort(1, error.what());
    }
  });
}

bool ProcessJob::on_program_thread() const { return driver->on_program_thread(); }
void ProcessJob::call_program(FunctionRef<void> code) { driver->call_program(code); }

}  // namespace plait
