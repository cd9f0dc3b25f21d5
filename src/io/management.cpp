#include "io/management.hpp"

#include "datatype/arithmetic.hpp"
#include "io/agreement.hpp"

namespace plait::io {
namespace {

// The first rank acts for all, after their earlier calls and before their later ones.
coll::Task change_size(coll::Call& call, File& file, Count size, void (StoredFile::*change)(Count) const) {
  begin_collective(call);
  const UsageTimer timer(file);
  Fault fault;
  co_await require_same(call, size, "size", fault);
  const auto step = [&] { (file.stored.*change)(size); };
  if (file.is_keeper() && !fault) co_await aside(call, file.services.worker, step, fault);
  co_await share_fault(call, fault);
  call.fail(fault);
}

coll::Task move_pointer(coll::Call& call, File& file, Count& pointer, Count offset, Whence whence,
                        Fault& fault) {
  const View view = file.view;
  Count position = whence == Whence::current ? pointer : 0;
  const auto step = [&] {
    if (whence == Whence::end) position = view.end_position(file.stored.size());
    position = checked_sum(position, view.position_of(offset));
    if (position < 0) {
      fail(ErrorClass::arg, "offset is {}, which would put the pointer before the start of '{}'", offset,
           file.stored.path());
    }
  };
  co_await aside(call, file.services.worker, step, fault);
  if (!fault) pointer = position;
}

Count& common_pointer(File& file) {
  return file.services.keeper.pointers_of(*file.comm).of_common_view(file.view_number);
}

}  // namespace

coll::Task set_size(coll::Call& call, File* file, Count size) {
  return change_size(call, *file, size, &StoredFile::resize);
}

coll::Task preallocate(coll::Call& call, File* file, Count size) {
  return change_size(call, *file, size, &StoredFile::allocate);
}

coll::Task set_atomicity(coll::Call& call, File* file, bool is_atomic) {
  begin_collective(call);
  Fault fault;
  co_await require_same(call, is_atomic, "flag", fault);
  if (!fault) file->is_atomic = is_atomic;
  call.fail(fault);
}

coll::Task seek_shared(coll::Call& call, File* file, Count offset, Whence whence) {
  begin_collective(call);
  Fault fault;
  co_await require_same(call, offset, "offset", fault);
  if (file->is_keeper() && !fault)
    co_await move_pointer(call, *file, common_pointer(*file), offset, whence, fault);
  co_await share_fault(call, fault);
  call.fail(fault);
}

coll::Task find_shared_address(coll::Call& call, File* file, Count* address) {
  begin_collective(call);
  co_await meet(call);
  if (file->is_keeper()) *address = file->view.address_at(common_pointer(*file));
  co_await broadcast(call, buffer_with(*address));
}

// The standard calls it collective, but programs such as IMB-IO call it on one rank alone.
coll::Task sync(coll::Call& call, File* file) {
  const UsageTimer timer(*file);
  Fault fault;
  const auto step = [file] {
    if (file->mode.writes) file->stored.flush();
    file->stored.forget_cached_data();
  };
  co_await aside(call, file->services.worker, step, fault);
  if (fault && file->mode.writes) file->note_loss(fault);
  call.fail(fault);
}

coll::Task find_size(coll::Call& call, File* file, Count* size) {
  const UsageTimer timer(*file);
  Fault fault;
  const auto step = [&] { *size = file->stored.size(); };
  co_await aside(call, file->services.worker, step, fault);
  call.fail(fault);
}

coll::Task seek(coll::Call& call, File* file, Count offset, Whence whence) {
  Fault fault;
  co_await move_pointer(call, *file, file->position, offset, whence, fault);
  call.fail(fault);
}

coll::Task find_shared_position(coll::Call& call, File* file, Count* position) {
  Ticket ticket(file->services.keeper, *file->comm, {.view = file->view_number});
  co_await ticket.ask(call);
  *position = ticket.position();
}

}  // namespace plait::io
