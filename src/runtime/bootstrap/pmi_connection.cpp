#include "runtime/bootstrap/pmi_connection.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <cerrno>

#include "base/abstract_address.hpp"
#include "base/descriptor_passing.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace plait {
namespace {

constexpr std::string_view standalone_remedy =
    "to run a program on its own from inside a job, unset PMI_FD, PMI_SIZE and OMPI_COMM_WORLD_SIZE";

FileDescriptor inherited_pmi_socket(const Environment& environment) {
  const int fd = parse_number<int>(environment.at("PMI_FD")).value_or(-1);
  struct stat status {};
  if (fstat(fd, &status) != 0 || !S_ISSOCK(status.st_mode)) return {};
  fcntl(fd, F_SETFD, FD_CLOEXEC);
  return FileDescriptor(fd);
}

FileDescriptor named_pmi_socket(const Environment& environment) {
  if (const auto name = environment.find(pmi_socket_variable); name != environment.end()) {
    FileDescriptor daemon(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const AbstractAddress address(name->second);
    if (connect(daemon.get(), address.get(), address.size()) == 0) return daemon;
  }
  fail(
      "the launcher's socket (PMI_FD={}) is not open in this process. A wrapper must leave it open (in "
      "Python: close_fds=False); {}",
      environment.at("PMI_FD"), standalone_remedy);
}

void await_socket(int fd, short event) {
  pollfd wanted{.fd = fd, .events = event};
  poll(&wanted, 1, -1);
}

[[noreturn]] void fail_without_launcher() { fail("the launcher has closed its connection to this rank"); }

}  // namespace

PmiConnection::PmiConnection(const Environment& environment, int rank)
    : socket_(inherited_pmi_socket(environment)) {
  if (socket_) return;
  socket_ = named_pmi_socket(environment);
  if (ask(fmt::format("cmd=initack pmiid={}", rank), "initack").number("taken") != 0) {
    fail("another process is rank {} of this job already; {}", rank, standalone_remedy);
  }
}

bool PmiConnection::post(const std::string& line) const {
  const std::string whole = line + '\n';
  for (std::string_view rest = whole; !rest.empty();) {
    const ssize_t sent = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent >= 0) {
      rest.remove_prefix(sent);
    } else if (errno == EAGAIN || errno == EINTR) {
      await_socket(socket_.get(), POLLOUT);
    } else {
      return false;
    }
  }
  return true;
}

void PmiConnection::send(const std::string& line) const {
  if (!post(line)) fail_without_launcher();
}

bool PmiConnection::receive_some() {
  char bytes[4096];
  auto [length, attachment, is_dropped] =
      receive_with_descriptor(socket_.get(), std::as_writable_bytes(std::span(bytes)));
  if (length < 0 && (errno == EAGAIN || errno == EINTR)) return false;
  if (length <= 0) fail_without_launcher();
  if (is_dropped) fail_for_dropped_descriptor("take the job's addresses from the launcher");
  if (attachment) attachment_ = std::move(attachment);
  reader_.append({bytes, static_cast<std::size_t>(length)});
  return true;
}

std::optional<PmiMessage> PmiConnection::poll_answer(std::string_view expected) {
  std::optional<PmiMessage> answer = reader_.next();
  while (!answer && receive_some()) answer = reader_.next();
  if (answer && (answer->command() != expected || answer->number("rc").value_or(0) != 0)) {
    fail("the launcher answered '{}' (rc={} {}) where PMI-1 has '{}'", answer->command(), answer->text("rc"),
         answer->text("msg"), expected);
  }
  return answer;
}

PmiMessage PmiConnection::ask(const std::string& line, std::string_view expected) {
  send(line);
  for (;;) {
    await_socket(socket_.get(), POLLIN);
    if (auto answer = poll_answer(expected)) return *std::move(answer);
  }
}

}  // namespace plait
