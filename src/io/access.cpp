#include "io/access.hpp"

#include <numeric>

#include "datatype/arithmetic.hpp"
#include "io/agreement.hpp"
#include "io/independent.hpp"
#include "io/two_phase.hpp"

namespace plait::io {
namespace {

constexpr Count most_converted_at_once = 4 << 20;

void check_mode_allows(const File& file, const AccessForm& form) {
  if (form.direction == Direction::write) file.check_is_writable();
  if (form.direction == Direction::read && !file.mode.reads)
    fail(ErrorClass::access, "'{}' cannot be read, since it was opened with MPI_MODE_WRONLY",
         file.stored.path());
  if (form.pointer != Pointer::shared) file.check_is_not_sequential();
}

}  // namespace

// From the start of an access to its end, however that comes.
class Access::Underway {
 public:
  explicit Underway(Access& access)
      : access_(access),
        file_(*access.file_),
        usage_(file_.usage == nullptr ? nullptr
               : access.writes()      ? &file_.usage->writes
                                      : &file_.usage->reads),
        timer_(file_, usage_ != nullptr ? &usage_->time : nullptr),
        entry_(file_.services.accesses.insert(file_.services.accesses.end(), access)) {
    ++file_.open_accesses;
  }
  Underway(const Underway&) = delete;

  ~Underway() {
    --file_.open_accesses;
    file_.services.accesses.erase(entry_);
    access_.converted_.reset();
    if (usage_ != nullptr) usage_->bytes += access_.moved_;
    const Fault& failure = access_.call_->failure;
    if (failure && access_.writes()) file_.note_loss(failure, !access_.is_others_fault_);
  }

 private:
  Access& access_;
  File& file_;
  Usage::Transfers* usage_;
  UsageTimer timer_;
  decltype(FileServices::accesses)::iterator entry_;
};

Access::Access(std::shared_ptr<File> file, AccessForm form, Count offset, const Buffer& memory,
               std::optional<Conversion> conversion)
    : file_(std::move(file)),
      form_(form),
      view_(file_->view),
      view_number_(file_->view_number),
      hints_(file_->hints),
      is_atomic_(file_->is_atomic),
      memory_(memory),
      layout_(memory.is_dense() ? nullptr : retain(*memory.layout)),
      conversion_(std::move(conversion)),
      bytes_(Count(memory.bytes)) {
  check_mode_allows(*file_, form);
  if (conversion_) bytes_ = conversion_->stored->bytes_of(*conversion_->native->elements_in(bytes_));
  if (view_.is_empty() && writes() && bytes_ > 0)
    fail(ErrorClass::type, "the view of '{}' is empty, so {} bytes have no place", file_->stored.path(),
         bytes_);
  if (view_.is_empty()) bytes_ = 0;
  if (form.pointer == Pointer::none) {
    if (offset < 0) fail(ErrorClass::arg, "offset is {}, but it cannot be negative", offset);
    in_file_ = view_.region(view_.position_of(offset), bytes_);
  } else if (form.pointer == Pointer::individual) {
    in_file_ = view_.region(file_->position, bytes_);
    file_->position = checked_sum(file_->position, bytes_);
  }
}

Count Access::bytes_moved() const {
  return conversion_ ? conversion_->native->bytes_of(elements_in(moved_)) : moved_;
}

coll::Task Access::run() {
  if (form_.is_collective) begin_collective(*call_);
  call_->needs_program_thread = conversion_ && conversion_->is_programs_code;
  const Underway underway(*this);
  if (form_.pointer == Pointer::shared && form_.is_collective) co_await take_place_in_order();
  if (form_.pointer == Pointer::shared && !form_.is_collective && bytes_ > 0) co_await take_next_place();
  has_place_ = true;
  if (is_atomic_) {
    co_await move_under_lock();
  } else {
    co_await move(form_.is_collective);
  }
  call_->fail(fault_);
}

coll::Task Access::take_next_place() {
  Ticket ticket(file_->services.keeper, *file_->comm, {.view = view_number_, .distance = bytes_});
  awaited_of_keeper_ = "to advance the shared pointer of";
  co_await ticket.ask(*call_);
  awaited_of_keeper_ = nullptr;
  in_file_ = view_.region(ticket.position(), bytes_);
}

coll::Task Access::take_place_in_order() {
  co_await gather_all(*call_, bytes_, sizes_of_all_);
  const auto total_below = [this](int rank) {
    return std::accumulate(sizes_of_all_.begin(), sizes_of_all_.begin() + rank, Count{0}, checked_sum);
  };
  if (file_->is_keeper()) {
    Count& pointer = file_->services.keeper.pointers_of(*file_->comm).of_common_view(view_number_);
    start_of_all_ = std::exchange(pointer, checked_sum(pointer, total_below(call_->comm.size())));
  }
  co_await broadcast(*call_, buffer_with(start_of_all_));
  in_file_ = view_.region(start_of_all_ + total_below(call_->comm.rank()), bytes_);
}

// Aggregators would mix the ranks' data, so even a collective access goes alone.
coll::Task Access::move_under_lock() {
  if (bytes_ == 0) co_return;
  const auto verb = writes() ? KeeperRequest::Verb::lock_exclusive : KeeperRequest::Verb::lock_shared;
  Ticket lock(file_->services.keeper, *file_->comm, {.verb = verb, .range = in_file_.bounds()});
  awaited_of_keeper_ = "to grant a lock for atomic mode on";
  co_await lock.ask(*call_);
  awaited_of_keeper_ = nullptr;
  co_await move(false);
}

// All that is left, or as many whole elements as are converted at once.
Bounds Access::next_portion() {
  if (!conversion_ || moved_ == bytes_) return {moved_, bytes_};
  const Count room = std::min({most_converted_at_once, hints_.buffer_bytes, bytes_ - moved_});
  const Bounds next{
      moved_, conversion_->stored->bytes_of(std::max(elements_in(moved_ + room), elements_in(moved_) + 1))};
  if (next.length() > converted_bytes_) {
    converted_bytes_ = std::max(next.length(), room);
    converted_ = std::make_unique_for_overwrite<std::byte[]>(converted_bytes_);
  }
  return next;
}

coll::Task Access::convert(Bounds stored) {
  const Bounds elements{elements_in(stored.lower), elements_in(stored.upper)};
  const auto step = [&] { conversion_->convert(elements, converted_.get()); };
  if (elements.length() > 0) co_await aside(*call_, file_->services.worker, step, fault_);
}

// A rank that is done, or has failed, goes on with empty portions for as long as others have more.
coll::Task Access::move(bool is_together) {
  bool is_done = false;
  for (bool has_more = true; has_more;) {
    Bounds next = is_done ? Bounds{} : next_portion();
    if (conversion_ && writes()) co_await convert(next);
    if (fault_) next = {};
    const Buffer data =
        conversion_ || next.length() == 0 ? Buffer::dense(converted_.get(), next.length()) : memory_;
    Portion portion(form_.direction, slice(in_file_, next), data);
    has_more = next.length() > 0 && next.upper < bytes_;
    const auto alone = [&] { move_alone(file_->stored, hints_, portion); };
    if (is_together) {
      co_await move_together(*call_, *file_, hints_, portion, has_more);
    } else if (next.length() > 0) {
      co_await aside(*call_, file_->services.worker, alone, portion.fault);
    }
    if (conversion_ && !writes()) co_await convert({next.lower, next.lower + portion.moved});
    if (!fault_) {
      moved_ += portion.moved;
      fault_ = portion.fault;
      is_others_fault_ = portion.fault && portion.is_others_fault;
    }
    is_done |= fault_ || portion.moved < next.length();
  }
}

coll::Task perform(coll::Call& call, const std::shared_ptr<Access>& access) {
  access->call_ = &call;
  return access->run();
}

}  // namespace plait::io
