// Error classes, codes and their strings.
#include "api/entry.hpp"
#include "api/errors.hpp"

namespace plait::api {
namespace {

#define PLAIT_CLASS(name, meaning) \
  { name, #name, meaning }
constexpr ErrorName error_names[] = {
    PLAIT_CLASS(MPI_SUCCESS, "no error"),
    PLAIT_CLASS(MPI_ERR_BUFFER, "invalid buffer"),
    PLAIT_CLASS(MPI_ERR_COUNT, "invalid count"),
    PLAIT_CLASS(MPI_ERR_TYPE, "invalid datatype"),
    PLAIT_CLASS(MPI_ERR_TAG, "invalid tag"),
    PLAIT_CLASS(MPI_ERR_COMM, "invalid communicator"),
    PLAIT_CLASS(MPI_ERR_RANK, "invalid rank"),
    PLAIT_CLASS(MPI_ERR_REQUEST, "invalid request"),
    PLAIT_CLASS(MPI_ERR_ROOT, "invalid root"),
    PLAIT_CLASS(MPI_ERR_GROUP, "invalid group"),
    PLAIT_CLASS(MPI_ERR_OP, "invalid operation"),
    PLAIT_CLASS(MPI_ERR_TOPOLOGY, "invalid topology"),
    PLAIT_CLASS(MPI_ERR_DIMS, "invalid dimensions"),
    PLAIT_CLASS(MPI_ERR_ARG, "invalid argument"),
    PLAIT_CLASS(MPI_ERR_UNKNOWN, "unknown error"),
    PLAIT_CLASS(MPI_ERR_TRUNCATE, "message truncated"),
    PLAIT_CLASS(MPI_ERR_OTHER, "error of no other class"),
    PLAIT_CLASS(MPI_ERR_INTERN, "internal error"),
    PLAIT_CLASS(MPI_ERR_PENDING, "request still pending"),
    PLAIT_CLASS(MPI_ERR_IN_STATUS, "the error codes are in the statuses"),
    PLAIT_CLASS(MPI_ERR_ACCESS, "permission denied"),
    PLAIT_CLASS(MPI_ERR_AMODE, "invalid file mode"),
    PLAIT_CLASS(MPI_ERR_ASSERT, "invalid assertion"),
    PLAIT_CLASS(MPI_ERR_BAD_FILE, "invalid file name"),
    PLAIT_CLASS(MPI_ERR_BASE, "invalid base address"),
    PLAIT_CLASS(MPI_ERR_CONVERSION, "data conversion failed"),
    PLAIT_CLASS(MPI_ERR_DISP, "invalid displacement"),
    PLAIT_CLASS(MPI_ERR_DUP_DATAREP, "data representation defined already"),
    PLAIT_CLASS(MPI_ERR_FILE_EXISTS, "file exists"),
    PLAIT_CLASS(MPI_ERR_FILE_IN_USE, "file in use"),
    PLAIT_CLASS(MPI_ERR_FILE, "invalid file"),
    PLAIT_CLASS(MPI_ERR_INFO_KEY, "invalid info key"),
    PLAIT_CLASS(MPI_ERR_INFO_NOKEY, "no such info key"),
    PLAIT_CLASS(MPI_ERR_INFO_VALUE, "invalid info value"),
    PLAIT_CLASS(MPI_ERR_INFO, "invalid info object"),
    PLAIT_CLASS(MPI_ERR_IO, "input or output error"),
    PLAIT_CLASS(MPI_ERR_KEYVAL, "invalid attribute key"),
    PLAIT_CLASS(MPI_ERR_LOCKTYPE, "invalid lock type"),
    PLAIT_CLASS(MPI_ERR_NAME, "no such service name"),
    PLAIT_CLASS(MPI_ERR_NO_MEM, "out of memory"),
    PLAIT_CLASS(MPI_ERR_NOT_SAME, "ranks disagree on a collective"),
    PLAIT_CLASS(MPI_ERR_NO_SPACE, "no space left"),
    PLAIT_CLASS(MPI_ERR_NO_SUCH_FILE, "no such file"),
    PLAIT_CLASS(MPI_ERR_PORT, "invalid port name"),
    PLAIT_CLASS(MPI_ERR_QUOTA, "quota exceeded"),
    PLAIT_CLASS(MPI_ERR_READ_ONLY, "read-only file"),
    PLAIT_CLASS(MPI_ERR_RMA_ATTACH, "memory cannot be attached"),
    PLAIT_CLASS(MPI_ERR_RMA_CONFLICT, "conflicting accesses to a window"),
    PLAIT_CLASS(MPI_ERR_RMA_RANGE, "access outside a window"),
    PLAIT_CLASS(MPI_ERR_RMA_SHARED, "memory cannot be shared"),
    PLAIT_CLASS(MPI_ERR_RMA_SYNC, "wrong synchronization of a window"),
    PLAIT_CLASS(MPI_ERR_SERVICE, "invalid service name"),
    PLAIT_CLASS(MPI_ERR_SIZE, "invalid size"),
    PLAIT_CLASS(MPI_ERR_SPAWN, "processes could not be spawned"),
    PLAIT_CLASS(MPI_ERR_UNSUPPORTED_DATAREP, "unsupported data representation"),
    PLAIT_CLASS(MPI_ERR_UNSUPPORTED_OPERATION, "unsupported operation"),
    PLAIT_CLASS(MPI_ERR_WIN, "invalid window"),
    PLAIT_CLASS(MPI_ERR_RMA_FLAVOR, "wrong kind of window"),
    PLAIT_CLASS(MPI_ERR_PROC_ABORTED, "a peer has aborted"),
    PLAIT_CLASS(MPI_ERR_VALUE_TOO_LARGE, "value too large for its argument"),
    PLAIT_CLASS(MPI_ERR_SESSION, "invalid session"),
    PLAIT_CLASS(MPI_ERR_LASTCODE, "last predefined error code"),
    PLAIT_CLASS(MPI_T_ERR_CANNOT_INIT, "the tool interface cannot be initialized"),
    PLAIT_CLASS(MPI_T_ERR_NOT_INITIALIZED, "the tool interface is not initialized"),
    PLAIT_CLASS(MPI_T_ERR_MEMORY, "out of memory"),
    PLAIT_CLASS(MPI_T_ERR_INVALID, "invalid use of the tool interface"),
    PLAIT_CLASS(MPI_T_ERR_INVALID_INDEX, "invalid index"),
    PLAIT_CLASS(MPI_T_ERR_INVALID_ITEM, "invalid item"),
    PLAIT_CLASS(MPI_T_ERR_INVALID_SESSION, "invalid session of performance variables"),
    PLAIT_CLASS(MPI_T_ERR_INVALID_HANDLE, "invalid handle of the tool interface"),
    PLAIT_CLASS(MPI_T_ERR_INVALID_NAME, "no such variable or category"),
    PLAIT_CLASS(MPI_T_ERR_OUT_OF_HANDLES, "no more handles"),
    PLAIT_CLASS(MPI_T_ERR_OUT_OF_SESSIONS, "no more sessions of performance variables"),
    PLAIT_CLASS(MPI_T_ERR_CVAR_SET_NOT_NOW, "the variable cannot be set now"),
    PLAIT_CLASS(MPI_T_ERR_CVAR_SET_NEVER, "the variable can no longer be set"),
    PLAIT_CLASS(MPI_T_ERR_PVAR_NO_WRITE, "the variable cannot be written or reset"),
    PLAIT_CLASS(MPI_T_ERR_PVAR_NO_STARTSTOP, "the variable cannot be started or stopped"),
    PLAIT_CLASS(MPI_T_ERR_PVAR_NO_ATOMIC, "the variable cannot be read and written atomically"),
#ifndef OPEN_MPI
    PLAIT_CLASS(MPI_ERR_ERRHANDLER, "invalid error handler"),
    PLAIT_CLASS(MPI_ERR_ABI, "binary interface error"),
    PLAIT_CLASS(MPI_T_ERR_NOT_ACCESSIBLE, "not accessible now"),
    PLAIT_CLASS(MPI_T_ERR_NOT_SUPPORTED, "not supported by the tool interface"),
#endif
    PLAIT_CLASS(MPIX_ERR_PROC_FAILED, "a process has failed"),
    PLAIT_CLASS(MPIX_ERR_PROC_FAILED_PENDING, "a process that might have sent has failed"),
    PLAIT_CLASS(MPIX_ERR_REVOKED, "the communicator is revoked"),
#ifdef MPIX_ERR_EAGAIN
    PLAIT_CLASS(MPIX_ERR_EAGAIN, "the operation could not be started now"),
    PLAIT_CLASS(MPIX_ERR_NOREQ, "no more requests"),
    PLAIT_CLASS(MPIX_ERR_STREAM, "invalid stream"),
    PLAIT_CLASS(MPIX_ERR_TIMEOUT, "the operation timed out"),
#endif
};
#undef PLAIT_CLASS

AddedErrors::Entry describe_code(int code) {
  if (const ErrorName* known = name_of_error(code)) {
    std::string text = fmt::format("{}: {}", known->name, known->meaning);
    if (const auto latest = latest_message_for(code)) text += fmt::format(" (most recently, {})", *latest);
    return {code, text};
  }
  if (const auto added = added_errors().find(code)) return *added;
  fail(ErrorClass::arg, "{} is not an error code", code);
}

}  // namespace

const ErrorName* name_of_error(int code) {
  for (const ErrorName& entry : error_names) {
    if (entry.code == code) return &entry;
  }
  return nullptr;
}

int code_of(ErrorClass error_class) {
  switch (error_class) {
    case ErrorClass::success:
      return MPI_SUCCESS;
    case ErrorClass::buffer:
      return MPI_ERR_BUFFER;
    case ErrorClass::count:
      return MPI_ERR_COUNT;
    case ErrorClass::type:
      return MPI_ERR_TYPE;
    case ErrorClass::tag:
      return MPI_ERR_TAG;
    case ErrorClass::comm:
      return MPI_ERR_COMM;
    case ErrorClass::rank:
      return MPI_ERR_RANK;
    case ErrorClass::request:
      return MPI_ERR_REQUEST;
    case ErrorClass::root:
      return MPI_ERR_ROOT;
    case ErrorClass::group:
      return MPI_ERR_GROUP;
    case ErrorClass::op:
      return MPI_ERR_OP;
    case ErrorClass::topology:
      return MPI_ERR_TOPOLOGY;
    case ErrorClass::dims:
      return MPI_ERR_DIMS;
    case ErrorClass::arg:
      return MPI_ERR_ARG;
    case ErrorClass::truncate:
      return MPI_ERR_TRUNCATE;
    case ErrorClass::other:
      return MPI_ERR_OTHER;
    case ErrorClass::intern:
      return MPI_ERR_INTERN;
    case ErrorClass::keyval:
      return MPI_ERR_KEYVAL;
    case ErrorClass::no_mem:
      return MPI_ERR_NO_MEM;
    case ErrorClass::info:
      return MPI_ERR_INFO;
    case ErrorClass::info_key:
      return MPI_ERR_INFO_KEY;
    case ErrorClass::info_value:
      return MPI_ERR_INFO_VALUE;
    case ErrorClass::info_nokey:
      return MPI_ERR_INFO_NOKEY;
    case ErrorClass::errhandler:
      return abi::errhandler_class;
    case ErrorClass::value_too_large:
      return abi::too_large_class;
    case ErrorClass::unsupported_datarep:
      return MPI_ERR_UNSUPPORTED_DATAREP;
    case ErrorClass::unsupported_operation:
      return MPI_ERR_UNSUPPORTED_OPERATION;
    case ErrorClass::window:
      return MPI_ERR_WIN;
    case ErrorClass::size:
      return MPI_ERR_SIZE;
    case ErrorClass::displacement:
      return MPI_ERR_DISP;
    case ErrorClass::lock_type:
      return MPI_ERR_LOCKTYPE;
    case ErrorClass::assertion:
      return MPI_ERR_ASSERT;
    case ErrorClass::rma_sync:
      return MPI_ERR_RMA_SYNC;
    case ErrorClass::rma_range:
      return MPI_ERR_RMA_RANGE;
    case ErrorClass::rma_attach:
      return MPI_ERR_RMA_ATTACH;
    case ErrorClass::rma_shared:
      return MPI_ERR_RMA_SHARED;
    case ErrorClass::rma_flavor:
      return MPI_ERR_RMA_FLAVOR;
    case ErrorClass::file:
      return MPI_ERR_FILE;
    case ErrorClass::not_same:
      return MPI_ERR_NOT_SAME;
    case ErrorClass::file_mode:
      return MPI_ERR_AMODE;
    case ErrorClass::no_such_file:
      return MPI_ERR_NO_SUCH_FILE;
    case ErrorClass::file_exists:
      return MPI_ERR_FILE_EXISTS;
    case ErrorClass::bad_file:
      return MPI_ERR_BAD_FILE;
    case ErrorClass::access:
      return MPI_ERR_ACCESS;
    case ErrorClass::no_space:
      return MPI_ERR_NO_SPACE;
    case ErrorClass::quota:
      return MPI_ERR_QUOTA;
    case ErrorClass::read_only:
      return MPI_ERR_READ_ONLY;
    case ErrorClass::file_in_use:
      return MPI_ERR_FILE_IN_USE;
    case ErrorClass::duplicate_datarep:
      return MPI_ERR_DUP_DATAREP;
    case ErrorClass::conversion:
      return MPI_ERR_CONVERSION;
    case ErrorClass::spawn:
      return MPI_ERR_SPAWN;
    case ErrorClass::port:
      return MPI_ERR_PORT;
    case ErrorClass::name:
      return MPI_ERR_NAME;
    case ErrorClass::service:
      return MPI_ERR_SERVICE;
    case ErrorClass::session:
      return MPI_ERR_SESSION;
    case ErrorClass::process_failed:
      return MPIX_ERR_PROC_FAILED;
    case ErrorClass::process_failed_pending:
      return MPIX_ERR_PROC_FAILED_PENDING;
    case ErrorClass::revoked:
      return MPIX_ERR_REVOKED;
    case ErrorClass::io:
      return MPI_ERR_IO;
  }
  return MPI_ERR_UNKNOWN;
}

AddedErrors& added_errors() {
  static auto* const errors = new AddedErrors(MPI_ERR_LASTCODE);  // outlives the program's exit handlers
  return *errors;
}

PLAIT_API(Error_class) {
  return anytime_call(function,
                      [&] { required(errorclass, "errorclass") = describe_code(errorcode).error_class; });
}

PLAIT_API(Error_string) {
  return anytime_call(function, [&] {
    required(resultlen, "resultlen") = copy_text(describe_code(errorcode).text.value_or(""),
                                                 &required(string, "string"), MPI_MAX_ERROR_STRING);
  });
}

PLAIT_API(Add_error_class) {
  return anytime_call(function, [&] { required(errorclass, "errorclass") = added_errors().add_class(); });
}

PLAIT_API(Add_error_code) {
  return anytime_call(function, [&] {
    if (describe_code(errorclass).error_class != errorclass) {
      fail(ErrorClass::arg, "errorclass is {}, which is a code and not a class", errorclass);
    }
    required(errorcode, "errorcode") = added_errors().add_code(errorclass);
  });
}

PLAIT_API(Add_error_string) {
  return anytime_call(function,
                      [&] { added_errors().set_text(errorcode, std::string(text_of(string, "string"))); });
}

PLAIT_API(Remove_error_class) {
  return anytime_call(function, [&] { added_errors().remove(errorclass, true); });
}

PLAIT_API(Remove_error_code) {
  return anytime_call(function, [&] { added_errors().remove(errorcode, false); });
}

PLAIT_API(Remove_error_string) {
  return anytime_call(function, [&] { added_errors().set_text(errorcode, std::nullopt); });
}

}  // namespace plait::api
