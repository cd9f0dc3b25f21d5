#include "launcher/supervise/outcome.hpp"

namespace plait {

void Outcome::judge(const message::Failure& failure) {
  if (is_ending_) return;
  const OnBadStatus wish = request_.on_bad_status.value_or(OnBadStatus::end_job);
  if (failure.is_death && failure.status != status_of_interrupt_) {
    if (!first_death_) first_death_ = failure.status;
    console_.note(failure.text + "; the job goes on");
  } else if (failure.is_exit_outside_mpi && wish != OnBadStatus::end_job) {
    if (wish == OnBadStatus::run_on_and_fail) set_status(failure.status);
    console_.note(failure.text + "; the job goes on, as was asked");
  } else if (failure.ends_job) {
    end_jobs(failure.status, failure.text);
  } else if (!status_) {
    status_ = failure.status;
    console_.note(failure.text);
  }
}

void Outcome::end_jobs(int status, std::string_view cause) {
  if (std::exchange(is_ending_, true)) return;
  set_status(status);
  if (!cause.empty()) console_.note(cause);
  stop_jobs_();
}

void Outcome::set_status(int status) {
  if (!status_) status_ = status;
}

}  // namespace plait
