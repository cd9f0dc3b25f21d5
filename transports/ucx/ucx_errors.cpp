#include <algorithm>
#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <utility>

#include "base/error.hpp"
#include "transports/ucx/ucx.hpp"

extern "C" {
#include <ucs/debug/log_def.h>
}

namespace plait::fabric {
namespace {

// UCX has one log for the whole process.
std::mutex log_mutex;
std::string last_logged_error;
thread_local UcxWarnings* kept_warnings = nullptr;

ucs_log_func_rc_t capture_log_line(const char* /*file*/, unsigned /*line*/, const char* /*function*/,
                                   ucs_log_level_t level, const ucs_log_component_config_t* /*config*/,
                                   const char* format, va_list arguments) {
  const bool is_kept_warning = level == UCS_LOG_LEVEL_WARN && kept_warnings != nullptr;
  if (level != UCS_LOG_LEVEL_ERROR && !is_kept_warning) return UCS_LOG_FUNC_RC_CONTINUE;
  char text[300];
  std::vsnprintf(text, sizeof text, format, arguments);
  std::replace(text, text + std::strlen(text), '\n', ' ');  // a warning is one line
  const std::lock_guard lock(log_mutex);
  (is_kept_warning ? kept_warnings->lines.emplace_back() : last_logged_error) = text;
  return UCS_LOG_FUNC_RC_STOP;
}

}  // namespace

void capture_ucx_errors() {
  static std::once_flag once;
  if (std::getenv("UCX_LOG_LEVEL") == nullptr) std::call_once(once, ucs_log_push_handler, capture_log_line);
}

void check_ucx(ucs_status_t status, const char* call, std::string_view device) {
  if (status == UCS_OK) return;
  const std::lock_guard lock(log_mutex);
  const std::string detail = std::exchange(last_logged_error, {});
  const std::string cause = fmt::format("{} on {}: {}{}", call, device, ucs_status_string(status),
                                        detail.empty() ? "" : " (" + detail + ")");
  if (status == UCS_ERR_NO_MEMORY) throw Shortage(ErrorClass::no_mem, cause);
  // UCX has no status for this.
  if (detail.find(errno_text(EMFILE)) != detail.npos)
    throw Shortage(ErrorClass::other, cause + "; raise the limit with `ulimit -n`");
  fail("{}", cause);
}

UcxWarnings::UcxWarnings() : outer_(std::exchange(kept_warnings, this)) {}
UcxWarnings::~UcxWarnings() { kept_warnings = outer_; }

// Receives that are still posted at the end are no news.
void UcxCloser::operator()(ucp_context_h context) const {
  const UcxWarnings dropped;
  ucp_cleanup(context);
}

void UcxCloser::operator()(ucp_worker_h worker) const {
  const UcxWarnings dropped;
  ucp_worker_destroy(worker);
}

}  // namespace plait::fabric
