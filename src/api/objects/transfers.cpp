#include "api/objects/transfers.hpp"

#include <climits>

#include "api/objects/process.hpp"
#include "api/objects/send_buffer.hpp"
#include "api/objects/world.hpp"

namespace plait::api {
namespace {

SendBuffer& buffer_for(const Communicator& comm) {
  if (comm.send_buffer) return *comm.send_buffer;
  if (comm.session && comm.session->send_buffer) return *comm.session->send_buffer;
  if (process.world->send_buffer) return *process.world->send_buffer;
  fail(ErrorClass::buffer, "no buffer is attached for buffered sends; call MPI_Buffer_attach first");
}

// Partitioned requests match in the order in which they were made, whatever the order of their starts. So
// both sides count them, and fold the count into the source.
Route partitioned_route(Communicator& comm, Route route, bool is_send) {
  if (route.leads_nowhere()) return route;
  const int senders = is_send ? comm.core->size() : comm.core->peers().size();
  int& made = comm.partitioned_requests[{is_send, route.peer, route.envelope.tag}];
  route.envelope.context = comm.core->context(Traffic::partitioned);
  route.envelope.source += made * senders;
  made = (made + 1) % (INT_MAX / senders);
  return route;
}

}  // namespace

Request* begin_send(Communicator& comm, const Route& route, const Buffer& data, Mode mode) {
  if (route.leads_nowhere()) return nullptr;
  if (mode == Mode::buffered) {
    buffer_for(comm).send(route.peer, route.envelope, data);
    return nullptr;
  }
  return process.engine->send(route.peer, route.envelope, data,
                              mode == Mode::synchronous ? SendMode::synchronous : SendMode::standard);
}

Request* begin_send_of_copy(const Route& route, const Buffer& data) {
  if (route.leads_nowhere()) return nullptr;
  return PackedCopy::send(route.peer, route.envelope, std::make_unique<PackedCopy>(data));
}

Request* begin_receive(const Route& route, const Buffer& buffer) {
  return route.leads_nowhere() ? nullptr : &process.engine->receive(route.peer, route.envelope, buffer);
}

bool TransferActivity::is_done() const {
  return (send_ == nullptr || send_->done()) && (receive_ == nullptr || receive_->done());
}

Outcome TransferActivity::outcome() {
  if (send_ != nullptr && (!receives_ || send_->status.error != ErrorClass::success))
    return outcome_of(*send_);
  if (receive_ != nullptr) return outcome_of(*receive_);
  return {receives_ ? status_from_nobody : Status{}};
}

void TransferActivity::cancel() {
  if (send_ != nullptr) process.engine->cancel(*send_);
  if (receive_ != nullptr) process.engine->cancel(*receive_);
}

void TransferActivity::let_go() {
  if (send_ != nullptr) process.engine->release(*std::exchange(send_, nullptr));
  if (receive_ != nullptr) process.engine->release(*std::exchange(receive_, nullptr));
}

PersistentTransfer::PersistentTransfer(Communicator& comm, const Route& route, const Buffer& buffer,
                                       std::optional<Mode> mode)
    : TransferActivity(comm, Life::persistent, !mode),
      route_(route),
      buffer_(buffer),
      mode_(mode.value_or(Mode::standard)) {
  if (!buffer.is_dense()) layout_ = retain(*buffer.layout);
}

void PersistentTransfer::start() {
  if (process.is_observed) observe_bytes(buffer_.bytes);
  if (receives()) {
    receive_ = begin_receive(route_, buffer_);
  } else {
    send_ = begin_send(*comm, route_, buffer_, mode_);
  }
}

PartitionedTransfer::PartitionedTransfer(Communicator& comm, const Route& route, const Buffer& buffer,
                                         int partitions, bool is_send)
    : PersistentTransfer(comm, partitioned_route(comm, route, is_send), buffer,
                         is_send ? std::optional(Mode::standard) : std::nullopt),
      ready_(partitions) {}

void PartitionedTransfer::start() {
  ready_.assign(ready_.size(), false);
  unready_ = receives() ? 0 : int(ready_.size());
  if (unready_ == 0) PersistentTransfer::start();
}

Outcome PartitionedTransfer::outcome() {
  Outcome outcome = TransferActivity::outcome();
  if (receive_ != nullptr) outcome.status.source %= comm->core->peers().size();
  return outcome;
}

void PartitionedTransfer::cancel() { fail(ErrorClass::request, "a partitioned request cannot be cancelled"); }

void PartitionedTransfer::mark_ready(int partition) {
  if (receives()) fail(ErrorClass::request, "request is from MPI_Precv_init, not from MPI_Psend_init");
  if (!is_active) fail(ErrorClass::request, "request has not been started; call MPI_Start first");
  check_partition(partition);
  if (ready_[partition]) fail(ErrorClass::arg, "partition {} was marked ready already", partition);
  if (unready_ == 1) PersistentTransfer::start();  // first, since it may throw
  ready_[partition] = true;
  --unready_;
}

bool PartitionedTransfer::has_arrived(int partition) const {
  if (!receives()) fail(ErrorClass::request, "request is from MPI_Psend_init, not from MPI_Precv_init");
  check_partition(partition);
  return is_done();
}

void PartitionedTransfer::check_partition(int partition) const {
  if (std::size_t(partition) < ready_.size()) return;
  fail(ErrorClass::arg, "partition is {}, but the request has {} partitions", partition, ready_.size());
}

}  // namespace plait::api
