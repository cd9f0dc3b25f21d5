#include "launcher/daemon/pmi_server.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>

#include "base/abstract_address.hpp"
#include "base/descriptor_passing.hpp"
#include "base/error.hpp"
#include "base/secret.hpp"
#include "launcher/daemon/other_mpi.hpp"
#include "launcher/rank_text.hpp"
#include "launcher/system/pipes.hpp"

namespace plait {
namespace {

// The rest of PMI-1's commands, each with the name of its answer. The program may well do without them.
constexpr std::pair<std::string_view, std::string_view> refused_pmi_commands[] = {
    {"publish_name", "publish_result"}, {"unpublish_name", "unpublish_result"},
    {"lookup_name", "lookup_result"},   {"create_kvs", "newkvs"},
    {"destroy_kvs", "kvs_destroyed"},   {"getbyidx", "getbyidx_results"}};

std::string pmi_refusal(std::string_view answer) {
  return fmt::format("cmd={} rc=-1 msg=not_supported_by_mpirun", answer);
}

// Those that Plait's library reads.
Environment librarys_variables(const Environment& environment) {
  Environment chosen;
  for (const std::string_view prefix : {"PLAIT_", "PMI_", "MPI_LOCAL", "OMPI_COMM_WORLD_"}) {
    for (auto entry = environment.lower_bound(prefix);
         entry != environment.end() && entry->first.starts_with(prefix); ++entry)
      chosen.insert(*entry);
  }
  return chosen;
}

FileDescriptor sealed_memory_file(std::string_view bytes) {
  FileDescriptor file(
      checked(memfd_create("plait-cards", MFD_CLOEXEC | MFD_ALLOW_SEALING), "make a memory file"));
  if (!write_all(file.get(), bytes)) fail_with_errno("fill a memory file");
  checked(fcntl(file.get(), F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL),
          "seal a memory file");
  return file;
}

// A rank awaits each answer before it asks again, so there is room. If it is gone, its exit will say why.
void send_pmi_line(int socket, std::string line, int attachment = -1) {
  line += '\n';
  const ssize_t sent = send_with_descriptor(socket, std::as_bytes(std::span(line)), attachment);
  if (sent < 0 && errno != EPIPE && errno != ECONNRESET) {
    fail_with_errno("answer a rank");
  }
}

}  // namespace

PmiServer::PmiServer(EventLoop& loop, const JobFacts& job, const HostPlan& host, SendMessage send)
    : loop_(loop), job_(job), host_(host), send_(std::move(send)) {
  if (!job.process_mapping.empty()) values_["PMI_process_mapping"] = job.process_mapping;
}

void PmiServer::add(FileDescriptor socket, const Environment& environment) {
  const RankPlan& plan = host_.ranks[clients_.size()];
  const AbstractAddress name(fmt::format("{}-{}", listener_.name(), plan.rank));
  checked(bind(socket.get(), name.get(), name.size()), "name a Unix socket");
  attach(clients_.emplace_back(Client{.plan = plan, .variables = to_bytes(librarys_variables(environment))}),
         std::move(socket));
}

void PmiServer::attach(Client& client, FileDescriptor socket) {
  client.readable.reset();
  client.socket = std::move(socket);
  client.readable = loop_.when_readable(client.socket.get(), [this, &client] { serve(client); });
}

void PmiServer::take_call(const PmiMessage& line, const std::string& text, FileDescriptor socket) {
  const auto client =
      std::ranges::find(clients_, line.number("pmiid"), [](const Client& known) { return known.plan.rank; });
  if (client == clients_.end()) return;
  if (line.command() == "initack") {
    readmit(*client, std::move(socket));
  } else if (line.command() == "plait_warning") {
    client->has_two_interfaces |= line.text("topic") == two_interfaces_topic;
    warn_once(std::string(line.text("topic")), fmt::format("{}: {}", name_of(*client), text));
  } else if (line.command() == "plait_file" && files_seen_.insert(text).second) {
    if (auto warning = warning_of_file(text, name_of(*client))) send_(*std::move(warning));
  }
}

void PmiServer::readmit(Client& client, FileDescriptor socket) {
  serve(client);
  const bool is_free = client.stage != Stage::joined && !client.stays;
  send_pmi_line(socket.get(), is_free ? "cmd=initack taken=0" : "cmd=initack taken=1");
  if (is_free) return attach(client, std::move(socket));
  warn_once("descendants",
            fmt::format("a second process of {} has started MPI, and runs as a job of its own, of one rank. "
                        "So will each other such process",
                        name_of(client)));
}

PmiServer::Stage PmiServer::last_stage(int local_rank) {
  Client& client = clients_[local_rank];
  listener_.drain();
  serve(client);
  return client.stage;
}

void PmiServer::serve(Client& client) {
  if (!client.readable) return;
  const auto bytes = read_some(client.socket.get());
  if (!bytes) return client.readable.reset();
  client.reader.append(*bytes);
  try {
    while (const auto request = client.reader.next()) handle(client, *request);
  } catch (const Error& error) {
    client.readable.reset();
    report(client, 1, fmt::format("has broken the PMI-1 protocol: {}", error.what()));
  }
}

void PmiServer::handle(Client& client, const PmiMessage& request) {
  if (client.spawn || request.text("mcmd") == "spawn") {
    refuse_spawn(client, request);
  } else if (request.command() == "abort") {
    const int code = request.number("exitcode").value_or(1);
    report(client, abort_status(code), fmt::format("aborted the job with code {}", code));
  } else if (request.command() == "barrier_in") {
    enter_barrier(client);
    await_barrier(client);
  } else if (request.command() == "plait_exchange") {
    publish_card(client, request);
    await_barrier(client);
  } else if (request.command() == "plait_publish") {
    publish_card(client, request);
  } else if (request.command() == "plait_await_cards") {
    await_barrier(client);
  } else if (request.command() == "plait_expect_barrier") {
    tell_of_wait(client.barriers + 1);
  } else if (request.command() == "plait_rejoin") {
    client.stage = Stage::joined;
  } else if (request.command() == "plait_alone") {
    warn_once(
        "lost variables",
        fmt::format("a process of {} has started MPI without mpirun's variables, as after env -i, and runs "
                    "as a job of its own, of one rank. To join the job, it must keep the PMI_* and PLAIT_* "
                    "variables, or be started with exec",
                    name_of(client)));
  } else if (request.command() == "init" && joins_through_second_interface(client)) {
    report(client, 1, "has started MPI through two interfaces; build all parts of the program for one");
  } else {
    send_pmi_line(client.socket.get(), answer_to(client, request));
  }
}

bool PmiServer::joins_through_second_interface(const Client& client) {
  if (client.stage != Stage::joined) return false;
  listener_.drain();
  return client.has_two_interfaces;
}

std::string PmiServer::answer_to(Client& client, const PmiMessage& request) {
  const std::string_view command = request.command();
  if (command == "init") {
    client.stage = Stage::joined;
    return fmt::format("cmd=response_to_init pmi_version=1 pmi_subversion=1 rc={}",
                       request.number("pmi_version") == 1 ? 0 : -1);
  }
  if (command == "finalize") {
    client.stage = Stage::finalized;
    client.stays = request.number("stays") == 1;
    return "cmd=finalize_ack";
  }
  if (command == "plait_variables")
    return "cmd=plait_variables all=" + to_hex(std::as_bytes(std::span(client.variables)));
  if (command == "get_maxes") return "cmd=maxes kvsname_max=256 keylen_max=64 vallen_max=1024";
  if (command == "get_appnum") return fmt::format("cmd=appnum appnum={}", client.plan.program);
  if (command == "get_universe_size") return fmt::format("cmd=universe_size size={}", job_.slots);
  if (command == "get_my_kvsname")
    return fmt::format("cmd=my_kvsname kvsname={}{}", bulk_exchange_prefix, job_.name);
  if (command == "put") {
    next_barrier_of(client).part.published[std::string(request.text("key"))] = request.text("value");
    return "cmd=put_result rc=0 msg=success";
  }
  if (command == "get") {
    const auto entry = values_.find(request.text("key"));
    if (entry == values_.end()) return "cmd=get_result rc=-1 msg=key_not_found value=unknown";
    return "cmd=get_result rc=0 msg=success value=" + entry->second;
  }
  for (const auto& [refused, answer] : refused_pmi_commands) {
    if (command == refused) return pmi_refusal(answer);
  }
  fail("mpirun does not serve the command '{:.40}'", command);
}

void PmiServer::refuse_spawn(Client& client, const PmiMessage& line) {
  SpawnBlock& block = client.spawn ? *client.spawn : client.spawn.emplace();
  block.number = line.number("spawnssofar").value_or(block.number);
  block.total = line.number("totspawns").value_or(block.total);
  if (!line.is("endcmd")) return;
  if (block.number >= block.total) send_pmi_line(client.socket.get(), pmi_refusal("spawn_result"));
  client.spawn.reset();
}

// A rank may be several barriers ahead, if it runs one program after another, and none waits for the cards.
PmiServer::Gathering& PmiServer::next_barrier_of(const Client& client) {
  const std::size_t ahead = client.barriers - barriers_ended_;
  if (ahead >= open_barriers_.size()) open_barriers_.resize(ahead + 1);
  return open_barriers_[ahead];
}

void PmiServer::publish_card(Client& client, const PmiMessage& request) {
  auto card = bytes_from_hex(request.text("card"));
  if (!card) fail("its card is not in hex");
  next_barrier_of(client).part.cards.push_back({client.plan.rank, *std::move(card)});
  enter_barrier(client);
}

void PmiServer::enter_barrier(Client& client) {
  if (client.waits) fail("it is in a barrier already");
  next_barrier_of(client).is_begun = true;
  ++client.barriers;
  send_part_if_full();
}

void PmiServer::send_part_if_full() {
  if (open_barriers_.empty() || clients_.size() < host_.ranks.size()) return;
  Gathering& first = open_barriers_.front();
  const auto is_missing = [this](const Client& client) {
    return client.barriers == barriers_ended_ && !client.is_excused;
  };
  if (!first.is_begun || first.is_sent || std::ranges::any_of(clients_, is_missing)) return;
  first.is_sent = true;
  send_(std::move(first.part));
}

void PmiServer::excuse(int local_rank) {
  Client& client = clients_[local_rank];
  client.readable.reset();
  shutdown(client.socket.get(), SHUT_RDWR);
  client.is_excused = true;
  send_part_if_full();
}

void PmiServer::await_barrier(Client& client) {
  if (client.barriers == barriers_ended_) return let_out(client);
  client.waits = true;
  tell_of_wait(client.barriers);
}

void PmiServer::tell_of_wait(int barrier) {
  if (barrier <= barrier_awaited_) return;
  barrier_awaited_ = barrier;
  send_(message::BarrierAwaited{barrier});
}

void PmiServer::let_out(Client& client) const {
  client.waits = false;
  send_pmi_line(client.socket.get(), cards_ ? "cmd=plait_cards" : "cmd=barrier_out", cards_.get());
}

void PmiServer::end_barrier(const message::BarrierEnded& end) {
  for (const auto& [key, value] : end.published) values_[key] = value;
  cards_ = end.card_table.empty() ? FileDescriptor() : sealed_memory_file(end.card_table);
  ++barriers_ended_;
  if (!open_barriers_.empty()) open_barriers_.pop_front();
  for (Client& client : clients_) {
    client.barriers = std::max(client.barriers, barriers_ended_);  // for the excused
    if (client.waits && client.barriers == barriers_ended_) let_out(client);
  }
  send_part_if_full();
}

std::string PmiServer::name_of(const Client& client) const {
  return name_rank(job_.number, client.plan.rank, host_.name);
}

void PmiServer::warn_once(std::string topic, std::string_view text) const {
  send_(message::Warning{std::move(topic), fmt::format("mpirun: {}\n", text), true});
}

void PmiServer::report(const Client& client, int status, std::string_view what) const {
  send_(message::Failure{status, fmt::format("{} {}", name_of(client), what)});
}

}  // namespace plait
