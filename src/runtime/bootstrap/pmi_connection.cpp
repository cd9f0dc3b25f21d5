#include "runtime/bootstrap/pmi_connection.hpp"

#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <cerrno>

#include "base/abstract_address.hpp"
#include "base/descriptor_passing.hpp"
#include "base/error.hpp"
#include "base/service_wire.hpp"
#include "base/text.hpp"
#include "runtime/bootstrap/launchers.hpp"

namespace plait {
namespace {

constexpr std::string_view standalone_remedy =
    "to run a program on its own from inside a job, unset PMI_FD, PMI_SIZE and OMPI_COMM_WORLD_SIZE";

int pmi_number(const Environment& environment, const char* name) {
  const auto entry = environment.find(name);
  const auto number = entry == environment.end() ? std::nullopt : parse_number<int>(entry->second);
  if (!number || *number < 0)
    fail("the launcher speaks PMI-1, but {} is not a number; {}", name, launcher_remedy);
  return *number;
}

// -1 unless PMI_FD names an open socket.
int pmi_socket_number(const Environment& environment) {
  const auto entry = environment.find("PMI_FD");
  const int fd = entry == environment.end() ? -1 : parse_number<int>(entry->second).value_or(-1);
  struct stat status {};
  return fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode) ? fd : -1;
}

// A fork or a child of the rank may have the daemon's socket too, or another socket under its number.
bool claim_pmi_socket(int socket, const Environment& environment) {
  const auto name = environment.find(pmi_socket_variable);
  if (name == environment.end()) return socket >= 0;
  // Or else it is that of a launcher which runs inside the rank.
  if (!abstract_name_of_peer(socket).starts_with(name->second)) return has_inherited_pmi_socket(environment);
  // The daemon closes it once another process of the rank has called instead.
  if (pollfd end{.fd = socket}; poll(&end, 1, 0) > 0) return false;
  // No child inherits this kind of lock, and it ends with the process.
  const struct flock whole {
    .l_type = F_WRLCK
  };
  return fcntl(socket, F_SETLK, &whole) == 0 || (errno != EAGAIN && errno != EACCES);
}

// `address` is HOST:PORT.
FileDescriptor call_pmi_port(const std::string& address) {
  const std::size_t colon = address.rfind(':');
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int failure =
      getaddrinfo(address.substr(0, colon).c_str(), address.substr(colon + 1).c_str(), &hints, &found);
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next) {
    FileDescriptor launcher(socket(entry->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (connect(launcher.get(), entry->ai_addr, entry->ai_addrlen) == 0) return launcher;
  }
  fail("cannot reach the launcher at PMI_PORT={} ({}); {}", address,
       failure != 0 ? gai_strerror(failure) : errno_text(errno), launcher_remedy);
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

// Any other only happens to have the number: one that is closed on exec has been opened since, and a rank may
// hand its own sockets to its workers.
bool has_inherited_pmi_socket(const Environment& environment) {
  const int socket = pmi_socket_number(environment);
  if (fcntl(socket, F_GETFD) != 0) return false;
  const auto rank = environment.find(rank_process_variable);
  const std::optional<pid_t> maker = own_users_process(socket);
  return rank == environment.end() || !maker || parse_number<pid_t>(rank->second) != maker;
}

bool offers_pmi_port(const Environment& environment) {
  return environment.contains("PMI_PORT") && environment.contains("PMI_ID");
}

std::string abstract_name_of_peer(int descriptor) {
  constexpr socklen_t name_start = offsetof(sockaddr_un, sun_path) + 1;
  sockaddr_un address{};
  socklen_t size = sizeof address;
  const bool has_name = getpeername(descriptor, reinterpret_cast<sockaddr*>(&address), &size) == 0 &&
                        address.sun_family == AF_UNIX && size > name_start && address.sun_path[0] == '\0';
  return has_name ? std::string(address.sun_path + 1, size - name_start) : "";
}

PmiConnection PmiConnection::borrowing(int socket) {
  PmiConnection connection;
  connection.socket_.reset(checked(fcntl(socket, F_DUPFD_CLOEXEC, 0), "copy a descriptor"));
  return connection;
}

PmiConnection::PmiConnection(const Environment& environment) {
  if (offers_pmi_port(environment) && !has_inherited_pmi_socket(environment)) {
    join_by_port(environment);
  } else {
    join_by_descriptor(environment);
  }
}

void PmiConnection::join_by_descriptor(const Environment& environment) {
  rank_ = pmi_number(environment, "PMI_RANK");
  size_ = pmi_number(environment, "PMI_SIZE");
  if (rank_ >= size_) fail("PMI_RANK is {}, but PMI_SIZE is {}; {}", rank_, size_, launcher_remedy);
  if (const int inherited = pmi_socket_number(environment); claim_pmi_socket(inherited, environment)) {
    socket_.reset(inherited);
    fcntl(socket_.get(), F_SETFD, FD_CLOEXEC);
    return;
  }
  socket_ = named_pmi_socket(environment);
  if (ask(fmt::format("cmd=initack pmiid={}", rank_), "initack").number("taken") != 0)
    throw RankIsTaken(ErrorClass::other, fmt::format("another process is rank {} already", rank_));
}

void PmiConnection::join_by_port(const Environment& environment) {
  socket_ = call_pmi_port(environment.at("PMI_PORT"));
  ask(fmt::format("cmd=initack pmiid={}", pmi_number(environment, "PMI_ID")), "initack");
  size_ = await_answer("set").number("size").value_or(0);
  rank_ = await_answer("set").number("rank").value_or(-1);
  await_answer("set");  // whether to debug
  if (rank_ < 0 || rank_ >= size_)
    fail("the launcher calls this rank {} of {}; {}", rank_, size_, launcher_remedy);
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
  await_socket(socket_.get(), POLLIN);
  return await_answer(expected);
}

PmiMessage PmiConnection::await_answer(std::string_view expected) {
  for (;; await_socket(socket_.get(), POLLIN)) {
    if (auto answer = poll_answer(expected)) return *std::move(answer);
  }
}

}  // namespace plait
