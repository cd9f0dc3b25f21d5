// Attaching, flushing and detaching the buffers for buffered sends.
#include <limits>

#include "api/communicators.hpp"
#include "api/objects/send_buffer.hpp"
#include "api/objects/world.hpp"
#include "api/requests.hpp"
#include "api/sessions.hpp"

namespace plait::api {
namespace {

// With neither a communicator nor a session: the whole process.
struct BufferOwner {
  int call(FunctionRef<void> body) const {
    return session ? session_call(function, *session, body)
                   : engine_call({function, comm.value_or(MPI_COMM_NULL)}, body);
  }
  std::shared_ptr<SendBuffer>& buffer() const {
    if (session) return session_of(*session).send_buffer;
    return comm ? communicator_of(*comm).send_buffer : process.world->send_buffer;
  }

  const char* function;
  std::optional<MPI_Comm> comm;
  std::optional<MPI_Session> session;
};

int attach_buffer(const BufferOwner& owner, void* address, Count size) {
  return owner.call([&] {
    if (owner.buffer()) fail(ErrorClass::buffer, "a buffer is attached already; detach it first");
    std::optional<std::size_t> limit;
    if (address != MPI_BUFFER_AUTOMATIC) limit = non_negative(size, "size");
    if (address == nullptr && size != 0) fail(ErrorClass::buffer, "buffer is a null pointer");
    owner.buffer() = std::make_shared<SendBuffer>(address, limit);
  });
}

void drain(const BufferOwner& owner) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the copy keeps it alive
  const std::shared_ptr<SendBuffer> buffer = owner.buffer();
  if (!buffer) return;
  process.driver->wait_until([&, end = buffer->next_number()] { return buffer->has_sent_all_before(end); });
}

template <class Size>
int detach_buffer(const BufferOwner& owner, void* address, Size* size) {
  return owner.call([&] {
    void*& old_address = required(static_cast<void**>(address), "buffer_addr");
    Size& old_size = required(size, "size");
    drain(owner);
    const std::shared_ptr<SendBuffer> buffer = std::exchange(owner.buffer(), nullptr);
    const std::size_t bytes = buffer ? buffer->size() : 0;
    old_address = buffer ? buffer->address() : nullptr;
    old_size = bytes > std::size_t(std::numeric_limits<Size>::max()) ? Size(MPI_UNDEFINED) : Size(bytes);
  });
}

int flush_buffer(const BufferOwner& owner) {
  return owner.call([&] { drain(owner); });
}

int begin_flush(const BufferOwner& owner, MPI_Request* request) {
  return owner.call([&] {
    MPI_Request& handle = required(request, "request");
    handle = request_handle(hold_flush(owner.buffer()));
  });
}

}  // namespace

PLAIT_API(Buffer_attach) { return attach_buffer({function}, buffer, size); }
PLAIT_API(Buffer_detach) { return detach_buffer({function}, buffer_addr, size); }
PLAIT_API(Comm_attach_buffer) { return attach_buffer({function, comm}, buffer, size); }
PLAIT_API(Comm_detach_buffer) { return detach_buffer({function, comm}, buffer_addr, size); }
PLAIT_API(Session_attach_buffer) { return attach_buffer({function, {}, session}, buffer, size); }
PLAIT_API(Session_detach_buffer) { return detach_buffer({function, {}, session}, buffer_addr, size); }

PLAIT_API(Buffer_flush) { return flush_buffer({function}); }
PLAIT_API(Buffer_iflush) { return begin_flush({function}, request); }
PLAIT_API(Comm_flush_buffer) { return flush_buffer({function, comm}); }
PLAIT_API(Comm_iflush_buffer) { return begin_flush({function, comm}, request); }
PLAIT_API(Session_flush_buffer) { return flush_buffer({function, {}, session}); }
PLAIT_API(Session_iflush_buffer) { return begin_flush({function, {}, session}, request); }

}  // namespace plait::api
