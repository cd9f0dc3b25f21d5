#include "runtime/launcher_service.hpp"

#include <poll.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <exception>
#include <filesystem>

#include "base/abstract_address.hpp"
#include "base/service_wire.hpp"
#include "base/text.hpp"
#include "runtime/bootstrap/launchers.hpp"
#include "runtime/cpu_set.hpp"
#include "runtime/final_flush.hpp"
#include "runtime/own_mpirun.hpp"
#include "runtime/universe.hpp"

namespace plait {
namespace {

bool send_whole_frame(int socket, std::string_view frame) {
  while (!frame.empty()) {
    const ssize_t sent = send(socket, frame.data(), frame.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    frame.remove_prefix(std::max<ssize_t>(sent, 0));
  }
  return true;
}

FileDescriptor open_service_line(const std::string& name, const ServiceCall& call) {
  FileDescriptor line(checked(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "make a socket"));
  const AbstractAddress address(name);
  int result = 0;
  do {
    result = connect(line.get(), address.get(), address.size());
  } while (result != 0 && errno == EINTR);
  if (result != 0 || !own_users_process(line.get()) ||
      !send_whole_frame(line.get(), frame_of(to_bytes(call)))) {
    fail(call.matter == ServiceCall::Matter::spawn ? ErrorClass::spawn : ErrorClass::other,
         "cannot reach mpirun ({}); the process must have its user and its network namespace",
         result != 0 ? errno_text(errno) : "it has not taken the call");
  }
  return line;
}

template <class News>
class ServiceLine : public NewsLine<News> {
 public:
  ServiceLine(FileDescriptor socket, ErrorClass loss) : socket_(std::move(socket)), loss_(loss) {}
  // A fork of the process may hold the socket open.
  ~ServiceLine() override { shutdown(socket_.get(), SHUT_RDWR); }

  int descriptor() const override { return socket_.get(); }
  std::optional<News> next() override {
    if (!frame_) frame_ = frames_.next(socket_.get());
    if (!frame_ && frames_.has_ended()) fail(loss_, "mpirun has gone");
    if (!frame_) return std::nullopt;
    News news = Decoder(*frame_).next<News>();
    frame_.reset();
    return news;
  }

 private:
  FileDescriptor socket_;
  ErrorClass loss_;
  FrameReader frames_;
  std::optional<std::string> frame_;  // kept if there is no memory to decode it
};

class SpawnLine final : public ServiceLine<SpawnNews> {
 public:
  explicit SpawnLine(FileDescriptor socket) : ServiceLine(std::move(socket), ErrorClass::spawn) {}
  ~SpawnLine() override {
    static constexpr std::array<char, sizeof(std::size_t)> empty_frame{};
    if (keeps_job_ && std::uncaught_exceptions() == exceptions_)
      send_whole_frame(descriptor(), {empty_frame.data(), empty_frame.size()});
  }

  std::optional<SpawnNews> next() override {
    std::optional<SpawnNews> news = ServiceLine::next();
    if (news) keeps_job_ = news->failure.empty();
    return news;
  }
  void give_up() override { keeps_job_ = false; }

 private:
  bool keeps_job_ = false;
  int exceptions_ = std::uncaught_exceptions();
};

}  // namespace

LauncherService::LauncherService(const Environment& environment, bool is_under_mpirun)
    : environment_(environment) {
  const auto launcher = parse_number<std::uint64_t>(variable(service_variable::launcher));
  const auto number = parse_number<std::uint64_t>(variable(service_variable::job));
  if (is_under_mpirun && launcher && number) job_ = {*launcher, *number};
}

LauncherService::~LauncherService() { let_spawned_jobs_finish(); }

std::string LauncherService::variable(std::string_view name) const {
  const auto entry = environment_.find(name);
  return entry == environment_.end() ? "" : entry->second;
}

ProcessName LauncherService::own_name() const {
  return job_ ? ProcessName{*job_, parse_number<int>(variable("PMI_RANK")).value_or(0)} : ProcessName();
}

std::optional<JobName> LauncherService::job_name() const { return job_; }

bool LauncherService::tolerates_faults() const {
  return job_ && environment_.contains(service_variable::tolerates_faults);
}

std::string LauncherService::parent_port() const {
  return job_ ? variable(service_variable::parent_port) : "";
}

int LauncherService::universe_size(int job_size) const {
  const std::optional<int> slots =
      job_ ? parse_number<int>(variable(service_variable::universe_size)) : stated_slots(environment_);
  if (slots) return std::max(job_size, *slots);
  return std::max(job_size,
                  count_cores(job_ ? variable("PLAIT_JOB_HOST_CPUS") : CpuSet::of_this_thread().list()));
}

std::unique_ptr<NewsLine<SpawnNews>> LauncherService::spawn(const SpawnRequest& request) {
  std::error_code failure;
  const ServiceCall call{.matter = ServiceCall::Matter::spawn,
                         .caller = own_name(),
                         .request = request,
                         .directory = std::filesystem::current_path(failure)};
  if (failure) fail(ErrorClass::spawn, "cannot find the current directory: {}", failure.message());
  const bool is_launched = std::ranges::any_of(std::array{"PMI_FD", "PMI_PORT", "PMIX_NAMESPACE"},
                                               [&](const char* name) { return environment_.contains(name); });
  const std::string name = job_ ? variable(service_variable::socket) : own_mpiruns_socket(is_launched);
  return std::make_unique<SpawnLine>(open_service_line(name, call));
}

std::unique_ptr<NewsLine<Death>> LauncherService::watch_deaths() {
  if (!job_) fail(ErrorClass::unsupported_operation, "only Plait's mpirun reports deaths");
  const ServiceCall call{.matter = ServiceCall::Matter::deaths, .caller = own_name()};
  return std::make_unique<ServiceLine<Death>>(open_service_line(variable(service_variable::socket), call),
                                              ErrorClass::other);
}

void LauncherService::end_this_rank(std::string_view cause) const noexcept {
  flush_standard_output();
  flush_files_before_abort();
  try {
    const ServiceCall call{
        .matter = ServiceCall::Matter::last_words, .caller = own_name(), .last_words = std::string(cause)};
    const FileDescriptor line = open_service_line(job_ ? variable(service_variable::socket) : "", call);
    // The daemon closes the line when it has the words.
    pollfd closed{.fd = line.get(), .events = POLLIN};
    poll(&closed, 1, 5000);
  } catch (const std::exception&) {
    dprintf(STDERR_FILENO, "plait: error: %.*s\n", static_cast<int>(cause.size()), cause.data());
  }
  std::_Exit(EXIT_FAILURE);
}

}  // namespace plait
