// Point-to-point operations that are built from the engine's sends and receives.
#pragma once

#include <tuple>
#include <vector>

#include "api/objects/activity.hpp"

namespace plait::api {

// Where a message goes, or where it may come from.
struct Route {
  bool leads_nowhere() const { return peer == no_rank; }

  int peer = no_rank;  // a rank in the job, any_source, or no_rank for MPI_PROC_NULL
  Envelope envelope;
};

// A ready send is a standard one.
enum class Mode : std::uint8_t { standard, synchronous, buffered };

// As Engine::send, in any mode and along any route.
Request* begin_send(Communicator& comm, const Route& route, const Buffer& data, Mode mode);
// Sends a copy, so that the data may be overwritten at once.
Request* begin_send_of_copy(const Route& route, const Buffer& data);
// Null if the route leads nowhere.
Request* begin_receive(const Route& route, const Buffer& buffer);

// Owns a send and a receive, either of which may be null.
class TransferActivity : public Activity {
 public:
  TransferActivity(Communicator& comm, Life life, bool receives)
      : Activity(Ref(comm), life), receives_(receives) {}
  TransferActivity(Communicator& comm, Request* send, Request* receive)
      : Activity(Ref(comm)), send_(send), receive_(receive), receives_(true) {}
  ~TransferActivity() override { let_go(); }

  // For one that was made with neither.
  void adopt(Request* send, Request* receive) { std::tie(send_, receive_) = std::pair(send, receive); }

  bool is_done() const override;
  Outcome outcome() override;
  std::array<const Request*, 2> parts() const override { return {send_, receive_}; }
  void conclude() override { let_go(); }
  void cancel() override;

 protected:
  bool receives() const { return receives_; }

  Request* send_ = nullptr;
  Request* receive_ = nullptr;

 private:
  void let_go();

  bool receives_;
};

class PersistentTransfer : public TransferActivity {
 public:
  // No mode: a receive.
  PersistentTransfer(Communicator& comm, const Route& route, const Buffer& buffer, std::optional<Mode> mode);

  void start() override;

 private:
  Route route_;
  Buffer buffer_;
  std::shared_ptr<const Layout> layout_;
  Mode mode_;
};

// The data goes as one message, once every partition is ready.
class PartitionedTransfer : public PersistentTransfer {
 public:
  PartitionedTransfer(Communicator& comm, const Route& route, const Buffer& buffer, int partitions,
                      bool is_send);

  bool is_done() const override { return unready_ == 0 && TransferActivity::is_done(); }
  Outcome outcome() override;
  void start() override;
  void cancel() override;

  void mark_ready(int partition);
  bool has_arrived(int partition) const;

 private:
  void check_partition(int partition) const;

  std::vector<bool> ready_;
  int unready_ = 0;
};

}  // namespace plait::api
