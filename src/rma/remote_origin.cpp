#include "rma/remote_origin.hpp"

#include "datatype/layout_description.hpp"
#include "rma/reach.hpp"

namespace plait::rma {
namespace {

// An origin that waits for the lock learns who holds it, for a hang report. It need not hear of each change.
constexpr Duration pause_between_holders = std::chrono::milliseconds(200);

}  // namespace

RemoteOrigin::RemoteOrigin(WindowState& window, int rank, IntrusiveList<RemoteOrigin>& lock_holders)
    : window_(window),
      rank_(rank),
      peer_(window.engine().peers().reach(window.job_rank(rank))),
      replies_(peer_, window.protocol.backlog_of(peer_), ReplyFrame{.window = window.segments[rank].number}),
      payloads_(window.engine(), *window.comm, rank, [this] { proceed(); }),
      lock_holders_(lock_holders) {}

// An UpdateLock may meet a death before the window has.
template <class Delivery>
void RemoteOrigin::serve(const Delivery& deliver) {
  if (is_broken_) return;
  try {
    deliver([this](const Record& head, Frame bytes) { return execute(head, bytes); });
  } catch (const Error& error) {
    if (error.error_class() != ErrorClass::process_failed) throw;
    return break_off();
  }
  send_replies();
}

void RemoteOrigin::requests_arrived(Frame records) {
  serve([&](const auto& reader) { requests_.deliver(records, reader); });
}

void RemoteOrigin::proceed() noexcept {
  peer_.attempt([this] { serve([this](const auto& reader) { requests_.deliver_kept(reader); }); });
}

// A reply may be unfinished, and no other follows.
void RemoteOrigin::break_off() noexcept {
  is_broken_ = true;
  requests_.discard();
  replies_.discard();
}

void RemoteOrigin::post() {
  ++posts_;
  proceed();
}

void RemoteOrigin::peer_lost() noexcept {
  requests_.discard();
  replies_.discard();
  // What a dead origin has left half done stays locked.
  if (claim_ && !waits_for_lock_ && peer_.loss().error_class() != ErrorClass::process_failed) release_lock();
}

// False if the request has to wait.
bool RemoteOrigin::execute(const Record& head, Frame bytes) {
  if (has_reached_fence()) return false;
  if (is_access(head.kind)) {
    access(head, bytes);
  } else if (head.kind == RecordKind::layout) {
    learn_layout(head, bytes.subspan(sizeof head));
  } else if (!synchronize(head)) {
    return false;
  }
  credit_owed_ += cost_of(head);
  return true;
}

bool RemoteOrigin::synchronize(const Record& request) {
  if (request.kind == RecordKind::lock)
    return acquire_lock(request.argument == 0 ? LockType::shared : LockType::exclusive);
  if (request.kind == RecordKind::start) return completions_ < posts_;
  if (payloads_.open() != 0) return false;
  switch (request.kind) {
    case RecordKind::unlock:
      if (!claim_) fail(ErrorClass::intern, "a lock was released that nobody holds");
      release_lock();
      break;
    case RecordKind::flush:
      return_credit(RecordKind::flushed);
      break;
    case RecordKind::fence:
      ++fences_;
      break;
    case RecordKind::complete:
      ++completions_;
      break;
    default:
      fail(ErrorClass::intern, "a request has the unknown kind {}", int(request.kind));
  }
  return true;
}

void RemoteOrigin::learn_layout(const Record& head, Frame description) {
  if (head.argument >= layout_slots) fail(ErrorClass::intern, "a datatype is for an unknown slot");
  std::vector<Count> words(description.size() / sizeof(Count));
  copy_bytes(reinterpret_cast<std::byte*>(words.data()), description.data(), description.size());
  layouts_[head.argument] = layout_from(words);
}

[[gnu::always_inline]] inline RemoteOrigin::Piece RemoteOrigin::read_piece(const Record& head,
                                                                           Frame bytes) const {
  std::byte* offset = Layout::displaced(nullptr, read_header<Count>(bytes.subspan(sizeof head)));
  if (head.argument == whole_run && head.size != 0) return {{offset, head.size, nullptr}, 0};
  const auto record = read_header<AccessRecord>(bytes);
  const Layout* layout = head.argument < layout_slots ? layouts_[head.argument].get() : nullptr;
  const bool has_layout = head.argument == part_of_run || (layout != nullptr && layout->size() > 0);
  const bool is_piece = record.start < record.bytes && head.size <= record.bytes - record.start;
  if (!has_layout || !is_piece || head.kind == RecordKind::compare_and_swap)
    fail(ErrorClass::intern, "a one-sided operation makes no sense");
  return {{offset, record.bytes, layout}, record.start};
}

// Each piece is judged by the whole access, so one that is refused writes nothing.
void RemoteOrigin::access(const Record& head, Frame bytes) {
  const auto [relative, start] = read_piece(head, bytes);
  const std::byte* operand = bytes.data() + header_size_of(head);
  if (!window_.holds(window_.comm->rank(), relative)) [[unlikely]]
    return refuse(head, relative);
  const Buffer target = placed_at(window_.base, relative);
  const UpdateLock lock = window_.update_lock(window_.neighbours.own_place());
  switch (head.kind) {
    case RecordKind::put:
      if (target.is_dense()) return copy_bytes(target.base + start, operand, head.size);
      return unpack({operand, head.size}, target, start);
    case RecordKind::get:
      return pack(target, start, {reply_with_data(head.size), head.size});
    case RecordKind::put_message:
      return payloads_.receive(put_tag, target);
    case RecordKind::get_message:
      return payloads_.send(get_tag, target);
    case RecordKind::compare_and_swap:
      return compare_and_swap(lock, operand, target.base, head.size, reply_with_data(head.size));
    default:
      if (head.op > Operator::no_op || std::size_t(head.element) >= element_kinds)
        fail(ErrorClass::intern, "an accumulate has an unknown operation or type");
      return update_piece(lock, Update::of(head.op, head.element), operand, target, start, head.size,
                          is_fetch(head.kind) ? reply_with_data(head.size) : nullptr);
  }
}

void RemoteOrigin::refuse(const Record& head, const Buffer& target) {
  const std::string text = window_.describe_overreach(rank_, window_.comm->rank(), target);
  const Record refusal{
      .kind = RecordKind::refusal, .argument = is_fetch(head.kind), .size = std::uint32_t(text.size())};
  text.copy(reinterpret_cast<char*>(replies_.append(refusal)), text.size());
  if (head.kind == RecordKind::put_message) payloads_.receive(put_tag, {});
  if (head.kind == RecordKind::get_message) payloads_.send(get_tag, {});
}

std::byte* RemoteOrigin::reply_with_data(std::uint32_t size) {
  return replies_.append(Record{.kind = RecordKind::data, .size = size});
}

void RemoteOrigin::return_credit(RecordKind kind) {
  replies_.append(Record{.kind = kind, .size = std::uint32_t(std::exchange(credit_owed_, 0))});
}

void RemoteOrigin::send_replies() {
  if (credit_owed_ >= credit_window / 4) return_credit(RecordKind::credit);
  if (!replies_.is_sent()) replies_.send();
}

bool RemoteOrigin::acquire_lock(LockType type) {
  const Neighbourhood& neighbours = window_.neighbours;
  const int place = neighbours.own_place();
  if (!claim_) claim_ = neighbours.window_lock(place).request(type);
  if (!window_.pursue(place, *claim_)) {
    if (!std::exchange(waits_for_lock_, true)) neighbours.begin_waiting(place);
    window_.engine().watch(*this);
    if (has_news_of_holder()) tell_holder(neighbours.holder_of(place));
    return false;
  }
  if (std::exchange(waits_for_lock_, false)) neighbours.end_waiting(place);
  stop_waiting();
  lock_holders_.push_back(*this);
  publish_holder();
  if (told_holder_) tell_holder(std::nullopt);
  return true;
}

void RemoteOrigin::release_lock() {
  ListHook<>::unlink();
  publish_holder();
  window_.neighbours.release_lock(window_.neighbours.own_place(), std::exchange(claim_, {})->type);
}

void RemoteOrigin::publish_holder() const {
  window_.neighbours.note_remote_holder(
      lock_holders_.empty() ? std::nullopt : std::optional(lock_holders_.front().peer_.id()));
}

bool RemoteOrigin::has_news_of_holder() const {
  if (told_holder_ && window_.engine().job().now() - told_at_ < pause_between_holders) return false;
  const std::optional<int> holder = window_.neighbours.holder_of(window_.neighbours.own_place());
  return holder && holder != told_holder_;
}

void RemoteOrigin::tell_holder(std::optional<int> holder) {
  told_holder_ = holder;
  told_at_ = window_.engine().job().now();
  replies_.append(Record{.kind = RecordKind::holder, .size = std::uint32_t(holder.value_or(-1) + 1)});
}

bool RemoteOrigin::is_ready() {
  return window_.pursue(window_.neighbours.own_place(), *claim_) ||
         (!peer_.is_lost() && has_news_of_holder());
}

// A lost origin's turn at the lock passes to the next in line.
void RemoteOrigin::resume() {
  if (!peer_.is_lost()) return proceed();
  const int place = window_.neighbours.own_place();
  if (!window_.pursue(place, *claim_)) return window_.engine().watch(*this);
  waits_for_lock_ = false;
  window_.neighbours.end_waiting(place);
  release_lock();
}

}  // namespace plait::rma
