// Reading and writing files.
#include "api/file_entry.hpp"
#include "api/representation.hpp"
#include "api/requests.hpp"

namespace plait::api {
namespace {

constexpr io::Direction reads = io::Direction::read;
constexpr io::Direction writes = io::Direction::write;
constexpr io::Pointer at_offset = io::Pointer::none;
constexpr io::Pointer individual = io::Pointer::individual;
constexpr io::Pointer shared = io::Pointer::shared;
constexpr bool alone = false;
constexpr bool together = true;

// As the program gave them.
struct AccessArguments {
  const char* function;
  MPI_File fh;
  io::AccessForm form;
  const void* buf;
  Count count;
  MPI_Datatype datatype;
  Count offset = 0;
};

std::shared_ptr<io::Access> make_access(const FileObject& file, const AccessArguments& arguments) {
  const auto& [function, fh, form, buf, count, datatype, offset] = arguments;
  const Buffer memory = buffer_of(buf, count, datatype);
  std::optional<io::Conversion> conversion;
  if (memory.bytes > 0)
    conversion =
        file.representation->conversion(form.direction, buf, count, object<Datatype>(datatype, "datatype"));
  return std::make_shared<io::Access>(file.core, form, offset, memory, std::move(conversion));
}

// `check` throws for what is wrong with the other arguments, and `run` takes the FileCall and the Access.
template <class Check, class Run>
int access_call(const AccessArguments& arguments, coll::Form form, const Check& check, const Run& run) {
  const Call observed{
      .function = arguments.function, .count = arguments.count, .datatype = arguments.datatype};
  return call_under_handler_of(arguments.fh, observed, [&] {
    std::shared_ptr<io::Access> access;
    try {
      FileCall call(arguments.function, arguments.fh);
      const auto prepare = [&] {
        check(call.object);
        return make_access(call.object, arguments);
      };
      access = arguments.form.is_collective ? call.prepare_collective(form, prepare) : prepare();
      run(call, access);
    } catch (...) {
      if (!access && arguments.form.direction == writes)
        warn_of_refusal(arguments.function, arguments.fh, "wrote nothing");
      throw;
    }
  });
}

int access_now(const AccessArguments& arguments, MPI_Status* status) {
  const auto check = [status](const FileObject& /*file*/) { store_status({}, status); };
  return access_call(arguments, coll::Form::blocking, check, [status](FileCall& call, const auto& access) {
    const auto store_count = [&] { store_status({.bytes = std::size_t(access->bytes_moved())}, status); };
    try {
      perform_access(access, call.waiting);
    } catch (...) {
      store_count();
      throw;
    }
    store_count();
  });
}

int access_later(const AccessArguments& arguments, MPI_Request* request) {
  const auto check = [request](const FileObject& /*file*/) {
    required(request, "request") = MPI_REQUEST_NULL;
  };
  return access_call(arguments, coll::Form::nonblocking, check,
                     [request](FileCall& call, const auto& access) {
                       *request = request_handle(start_access(call.object, access, call.waiting));
                     });
}

int begin_split(const AccessArguments& arguments) {
  const auto check = [](const FileObject& file) {
    if (file.split_collective != nullptr)
      fail(ErrorClass::io, "a split collective has begun on {} already; end it first", file.core->comm->name);
  };
  return access_call(arguments, coll::Form::nonblocking, check, [](FileCall& call, const auto& access) {
    call.object.split_collective = &start_access(call.object, access, call.waiting);
    call.object.split_direction = access->form().direction;
  });
}

int end_split(const char* function, MPI_File fh, io::Direction direction, const void* buf,
              MPI_Status* status) {
  ignore(buf);
  return file_call(function, fh, [&](FileCall& call) {
    if (call.object.split_collective == nullptr || call.object.split_direction != direction)
      fail(ErrorClass::io, "no such split collective has begun on {}", call.file.comm->name);
    const auto release = [](Request* done) { process.engine->release(*done); };
    const std::unique_ptr<Request, decltype(release)> request(
        std::exchange(call.object.split_collective, nullptr));
    MPI_Request handle = request_handle(*request);
    const Awaiting awaiting(function, {&handle, 1});
    process.driver->wait_until([&] { return is_complete(*request); });
    report(activity_of(*request)->outcome(), nullptr, status);
  });
}

}  // namespace

PLAIT_API(File_read_at) {
  return access_now({function, fh, {reads, at_offset, alone}, buf, count, datatype, offset}, status);
}
PLAIT_API(File_iread_at) {
  return access_later({function, fh, {reads, at_offset, alone}, buf, count, datatype, offset}, request);
}

PLAIT_API(File_read_at_all) {
  return access_now({function, fh, {reads, at_offset, together}, buf, count, datatype, offset}, status);
}
PLAIT_API(File_iread_at_all) {
  return access_later({function, fh, {reads, at_offset, together}, buf, count, datatype, offset}, request);
}
PLAIT_API(File_read_at_all_begin) {
  return begin_split({function, fh, {reads, at_offset, together}, buf, count, datatype, offset});
}
PLAIT_API(File_read_at_all_end) { return end_split(function, fh, reads, buf, status); }

PLAIT_API(File_read) {
  return access_now({function, fh, {reads, individual, alone}, buf, count, datatype}, status);
}
PLAIT_API(File_iread) {
  return access_later({function, fh, {reads, individual, alone}, buf, count, datatype}, request);
}

PLAIT_API(File_read_all) {
  return access_now({function, fh, {reads, individual, together}, buf, count, datatype}, status);
}
PLAIT_API(File_iread_all) {
  return access_later({function, fh, {reads, individual, together}, buf, count, datatype}, request);
}
PLAIT_API(File_read_all_begin) {
  return begin_split({function, fh, {reads, individual, together}, buf, count, datatype});
}
PLAIT_API(File_read_all_end) { return end_split(function, fh, reads, buf, status); }

PLAIT_API(File_read_shared) {
  return access_now({function, fh, {reads, shared, alone}, buf, count, datatype}, status);
}
PLAIT_API(File_iread_shared) {
  return access_later({function, fh, {reads, shared, alone}, buf, count, datatype}, request);
}

PLAIT_API(File_read_ordered) {
  return access_now({function, fh, {reads, shared, together}, buf, count, datatype}, status);
}
PLAIT_API(File_read_ordered_begin) {
  return begin_split({function, fh, {reads, shared, together}, buf, count, datatype});
}
PLAIT_API(File_read_ordered_end) { return end_split(function, fh, reads, buf, status); }

PLAIT_API(File_write_at) {
  return access_now({function, fh, {writes, at_offset, alone}, buf, count, datatype, offset}, status);
}
PLAIT_API(File_iwrite_at) {
  return access_later({function, fh, {writes, at_offset, alone}, buf, count, datatype, offset}, request);
}

PLAIT_API(File_write_at_all) {
  return access_now({function, fh, {writes, at_offset, together}, buf, count, datatype, offset}, status);
}
PLAIT_API(File_iwrite_at_all) {
  return access_later({function, fh, {writes, at_offset, together}, buf, count, datatype, offset}, request);
}
PLAIT_API(File_write_at_all_begin) {
  return begin_split({function, fh, {writes, at_offset, together}, buf, count, datatype, offset});
}
PLAIT_API(File_write_at_all_end) { return end_split(function, fh, writes, buf, status); }

PLAIT_API(File_write) {
  return access_now({function, fh, {writes, individual, alone}, buf, count, datatype}, status);
}
PLAIT_API(File_iwrite) {
  return access_later({function, fh, {writes, individual, alone}, buf, count, datatype}, request);
}

PLAIT_API(File_write_all) {
  return access_now({function, fh, {writes, individual, together}, buf, count, datatype}, status);
}
PLAIT_API(File_iwrite_all) {
  return access_later({function, fh, {writes, individual, together}, buf, count, datatype}, request);
}
PLAIT_API(File_write_all_begin) {
  return begin_split({function, fh, {writes, individual, together}, buf, count, datatype});
}
PLAIT_API(File_write_all_end) { return end_split(function, fh, writes, buf, status); }

PLAIT_API(File_write_shared) {
  return access_now({function, fh, {writes, shared, alone}, buf, count, datatype}, status);
}
PLAIT_API(File_iwrite_shared) {
  return access_later({function, fh, {writes, shared, alone}, buf, count, datatype}, request);
}

PLAIT_API(File_write_ordered) {
  return access_now({function, fh, {writes, shared, together}, buf, count, datatype}, status);
}
PLAIT_API(File_write_ordered_begin) {
  return begin_split({function, fh, {writes, shared, together}, buf, count, datatype});
}
PLAIT_API(File_write_ordered_end) { return end_split(function, fh, writes, buf, status); }

}  // namespace plait::api
