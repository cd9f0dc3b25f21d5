#pragma once

#include <deque>
#include <set>

#include "base/pmi_message.hpp"
#include "launcher/control/messages.hpp"
#include "launcher/daemon/pmi_listener.hpp"

namespace plait {

// Serves PMI-1, and Plait's bulk exchange, to the ranks of one host. A barrier goes through mpirun.
class PmiServer {
 public:
  enum class Stage : std::uint8_t { outside, joined, finalized };

  PmiServer(EventLoop& loop, const JobFacts& job, const HostPlan& host, SendMessage send);

  const std::string& socket_name() const { return listener_.name(); }
  // Adds the host's next rank, which is about to start with that environment.
  void add(FileDescriptor socket, const Environment& environment);
  // Serves what a rank has said before its end, and tells how far it had come.
  Stage last_stage(int local_rank);
  Stage stage(int local_rank) const { return clients_[local_rank].stage; }
  int barriers_entered(int local_rank) const { return clients_[local_rank].barriers; }
  // Barriers no longer wait for this rank, which is dead.
  void excuse(int local_rank);
  void end_barrier(const message::BarrierEnded& end);

 private:
  // A spawn request has a block of lines for each program, and one answer after the last block.
  struct SpawnBlock {
    int number = 0;
    int total = 0;
  };

  struct Client {
    RankPlan plan;
    std::string variables;  // encoded, for a process that has lost them
    bool has_two_interfaces = false;
    Stage stage = Stage::outside;
    bool stays = false;  // its process has finalized, but may begin another session
    bool is_excused = false;
    int barriers = 0;    // that it has entered. With a card it may do so, and go on.
    bool waits = false;  // for the last of them
    std::optional<SpawnBlock> spawn;
    PmiReader reader;
    FileDescriptor socket;
    Subscription readable;
  };

  // This host's part of a barrier that has not ended.
  struct Gathering {
    message::BarrierFilled part;
    bool is_begun = false;
    bool is_sent = false;
  };

  void attach(Client& client, FileDescriptor socket);
  void take_call(const PmiMessage& line, const std::string& text, FileDescriptor socket);
  void readmit(Client& client, FileDescriptor socket);
  void serve(Client& client);
  void handle(Client& client, const PmiMessage& request);
  bool joins_through_second_interface(const Client& client);
  std::string answer_to(Client& client, const PmiMessage& request);
  static void refuse_spawn(Client& client, const PmiMessage& line);
  Gathering& next_barrier_of(const Client& client);
  void publish_card(Client& client, const PmiMessage& request);
  void enter_barrier(Client& client);
  void send_part_if_full();
  void await_barrier(Client& client);
  void tell_of_wait(int barrier);
  void let_out(Client& client) const;
  std::string name_of(const Client& client) const;
  void warn_once(std::string topic, std::string_view text) const;
  void report(const Client& client, int status, std::string_view what) const;

  EventLoop& loop_;
  const JobFacts& job_;
  const HostPlan& host_;
  SendMessage send_;
  std::deque<Client> clients_;
  std::set<std::string> files_seen_;
  Environment values_;
  int barriers_ended_ = 0;
  int barrier_awaited_ = 0;  // the last that mpirun was told of
  std::deque<Gathering> open_barriers_;
  FileDescriptor cards_;  // that the last barrier has brought, if any
  PmiListener listener_{loop_, std::bind_front(&PmiServer::take_call, this)};
};

}  // namespace plait
