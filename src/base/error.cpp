#include "base/error.hpp"

#include <cerrno>
#include <system_error>

namespace plait {

#ifndef __clang_analyzer__  // for which error.hpp has stand-ins
void throw_error(ErrorClass error_class, fmt::string_view format, fmt::format_args args) {
  throw Error(error_class, fmt::vformat(format, args));
}

void fail_with_errno(std::string_view action) {
  const int error = errno;
  const std::string message = fmt::format("cannot {}: {}", action, errno_text(error));
  switch (error) {
    case EMFILE:
    case ETOOMANYREFS:
      throw Shortage(ErrorClass::other, message + "; raise the limit with `ulimit -n`");
    case ENFILE:
      throw Shortage(ErrorClass::other, message + "; raise the system's limit, fs.file-max");
    case ENOMEM:
    case ENOBUFS:
      throw Shortage(ErrorClass::no_mem, message + "; free some memory, or check `ulimit -v`");
    default:
      throw Error(ErrorClass::other, message);
  }
}
#endif

bool is_shortage(int error) {
  return error == EMFILE || error == ETOOMANYREFS || error == ENFILE || error == ENOMEM || error == ENOBUFS;
}

void fail_if_shortage(std::string_view action) {
  if (is_shortage(errno)) fail_with_errno(action);
}

std::string errno_text(int error) { return std::generic_category().message(error); }

}  // namespace plait
