#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace plait {

// The core's names for MPI's error classes. Each binary interface maps them to its own numbers.
enum class ErrorClass : std::uint8_t {
  success,
  buffer,
  count,
  type,
  tag,
  comm,
  rank,
  request,
  root,
  group,
  op,
  topology,
  dims,
  arg,
  truncate,
  other,
  intern,
  keyval,
  no_mem,
  info,
  info_key,
  info_value,
  info_nokey,
  errhandler,
  value_too_large,
  unsupported_datarep,
  unsupported_operation,
  window,
  size,
  displacement,
  lock_type,
  assertion,
  rma_sync,
  rma_range,
  rma_attach,
  rma_shared,
  rma_flavor,
  file,
  not_same,
  file_mode,
  no_such_file,
  file_exists,
  bad_file,
  access,
  no_space,
  quota,
  read_only,
  file_in_use,
  duplicate_datarep,
  conversion,
  io,
  spawn,
  port,
  name,
  service,
  session,
  process_failed,
  process_failed_pending,
  revoked,
};

// The message gives the cause and, where there is one, the remedy. Whoever prints it adds rank and host.
class Error : public std::runtime_error {
 public:
  Error(ErrorClass error_class, const std::string& message) : runtime_error(message), class_(error_class) {}
  ErrorClass error_class() const { return class_; }

 private:
  ErrorClass class_;
};

// This process lacks a descriptor, a mapping or the like. The same step may work later.
class Shortage : public Error {
 public:
  using Error::Error;
};

[[noreturn, gnu::cold]] void throw_error(ErrorClass error_class, fmt::string_view format,
                                         fmt::format_args args);

template <class... Args>
[[noreturn, gnu::cold]] void fail(ErrorClass error_class, fmt::format_string<Args...> format,
                                  Args&&... args) {
  throw_error(error_class, format, fmt::make_format_args(args...));
}

template <class... Args>
[[noreturn, gnu::cold]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw_error(ErrorClass::other, format, fmt::make_format_args(args...));
}

// Throws "cannot <action>: <what errno says>", as a Shortage if it is one.
[[noreturn, gnu::cold]] void fail_with_errno(std::string_view action);

// Whether an errno value stands for a Shortage.
bool is_shortage(int error);
// For a call that has failed, and that can be done without unless the cause is a shortage.
void fail_if_shortage(std::string_view action);

std::string errno_text(int error);

// Passes a system call's result through, or throws if it is negative.
template <class Result>
Result checked(Result result, std::string_view action) {
  if (result < 0) fail_with_errno(action);
  return result;
}

#ifdef __clang_analyzer__
// clang-tidy reads one source at a time. These show it that a destructor which calls `fail` can throw.
inline void throw_error(ErrorClass, fmt::string_view, fmt::format_args) { throw Error({}, ""); }
inline void fail_with_errno(std::string_view) { throw Error({}, ""); }
#endif

}  // namespace plait
