#include "launcher/system/inspection_run.hpp"

#include "base/error.hpp"

namespace plait {

void InspectionRun::start(Inspection::Task task, std::string_view request, OnEnd on_end) {
  on_end_ = std::move(on_end);
  try {
    inspection_.emplace(task, request);
    reading_ = loop_.when_readable(inspection_->descriptor(), [this] {
      if (!inspection_->read_more()) end({});
    });
    deadline_ = loop_.after(Inspection::time_limit + std::chrono::seconds(1), [this] { end({}); });
  } catch (const Error& error) {
    deadline_ = loop_.after({}, [this, cause = std::string(error.what())] { end({.failure = cause}); });
  }
}

void InspectionRun::end(Result result) {
  try {
    if (result.failure.empty()) result.answer = inspection_->answer();
  } catch (const Error& error) {
    result.failure = error.what();
  }
  reading_.reset();
  deadline_.reset();
  inspection_.reset();
  std::exchange(on_end_, nullptr)(result);
}

}  // namespace plait
