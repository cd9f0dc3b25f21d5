#include "collectives/transfer.hpp"

#include "collectives/scratch.hpp"

namespace plait::coll {

bool Transfer::try_finish() {
  if (!request_->done()) return false;
  const Status& status = request_->status;
  if (status.error != ErrorClass::success || (!request_->is_send && status.bytes != request_->buffer.bytes)) {
    report();
  }
  request_->entry.unlink();
  call_->engine.release(*std::exchange(request_, nullptr));
  return true;
}

void Transfer::report() const noexcept {
  const Status& status = request_->status;
  const std::size_t expected = request_->buffer.bytes;
  if (status.error != ErrorClass::success && status.error != ErrorClass::truncate) {
    return call_->abort({status.error, [this] { return std::string(Engine::failure_of(*request_)); }});
  }
  if (status.bytes == sign_of_failure(request_->buffer).bytes) {
    call_->fail_for_size(request_->peer, std::nullopt, expected);
  } else if (status.bytes > expected || !call_->accepts_short_blocks) {
    call_->fail_for_size(request_->peer, status.bytes, expected);
  }
}

// The transfer may go on. Run waits for that.
void Transfer::abandon() noexcept {
  if (request_->waiter != nullptr) request_->waiter->stop_waiting();
  if (request_->stage == RequestStage::posted) call_->engine.cancel(*request_);
  call_->engine.release(*request_);
}

void Batch::add(Transfer transfer) {
  if (transfer.is_over()) return;
  if (count_ < few_.size()) {
    few_[count_++] = std::move(transfer);
  } else {
    more_.push_back(std::move(transfer));
  }
}

bool Batch::try_finish() {
  while (count_ != 0) {
    if (!last().try_finish()) return false;
    if (more_.empty()) {
      --count_;
    } else {
      more_.pop_back();
    }
  }
  return true;
}

void Batch::resume() {
  if (try_finish()) return task_->resume();
  last().notify(*this);
}

void copy_block(Call& call, const Buffer& from, const Buffer& to) {
  if (from.bytes > to.bytes || (from.bytes < to.bytes && !call.accepts_short_blocks)) {
    return call.fail_for_size(call.job().rank(), from.bytes, to.bytes);
  }
  if (from.is_dense() && to.is_dense()) return copy_data(call, to.base, from.base, from.bytes);
  copy(from, to, from.bytes);
  call.job().charge_for_memory_work(from.bytes);
}

}  // namespace plait::coll
