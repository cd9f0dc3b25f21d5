#include "launcher/supervise/output_patterns.hpp"

#include <fmt/chrono.h>

namespace plait {
namespace {

std::string timestamp_pattern(Timestamp timestamp) {
  std::string as_ctime = "{now:%a %b %e %T %Y}";
  if (timestamp == Timestamp::open_mpi) return as_ctime;
  if (timestamp == Timestamp::open_mpi_5) return '[' + as_ctime + ']';
  return timestamp == Timestamp::intel ? "{now:%F %T} : " : "";
}

std::string line_start(Timestamp timestamp, OutputTag tag, const std::string& tag_pattern) {
  std::string start = timestamp_pattern(timestamp);
  if (tag == OutputTag::open_mpi) return start + "[{job_number},{rank}]<{stream}>:";
  if (tag == OutputTag::open_mpi_5) return start + tag_pattern + "<{stream}>: ";
  if (timestamp == Timestamp::open_mpi) start += "<{stream}>:";
  if (timestamp == Timestamp::open_mpi_5) start += "<{stream}>: ";
  if (tag == OutputTag::hydra) return start + "[{rank}] ";
  return tag == OutputTag::pattern ? start + tag_pattern : start;
}

}  // namespace

OutputPatterns::OutputPatterns(const JobPlan& job)
    : job_(job),
      paths_(job.output.files),
      host_of_rank_(job.size),
      job_name_(fmt::format("prterun-{}-{}@{}", host_name(), getpid(),
                            job.number + 1)) {  // as in Open MPI 5's file names
  const OutputRequest& request = job.output;
  for (std::size_t stream = 0; stream < paths_.size(); ++stream) {
    screen_tags_[stream] = line_start(request.timestamp, request.tag, request.tag_patterns[stream]);
    file_tags_[stream] = screen_tags_[stream];
    if (request.folder.empty() || !paths_[stream].empty()) continue;
    paths_[stream] = literal_pattern(request.folder) + (request.folder_has_job_level ? "/{job_number}" : "") +
                     "/rank.{padded_rank}/{stream}";
    file_tags_[stream] = line_start(request.timestamp, OutputTag::none, "");
  }
  for (int host = 0; host < std::ssize(job.hosts); ++host) {
    for (const RankPlan& plan : job.hosts[host].ranks) host_of_rank_[plan.rank] = host;
  }
}

std::string OutputPatterns::filled(const StreamPatterns& patterns, const Origin& origin) const {
  const std::string& pattern = patterns[static_cast<int>(origin.stream)];
  if (pattern.empty()) return {};
  const int host = host_of_rank_[origin.rank];
  return fmt::format(
      fmt::runtime(pattern), fmt::arg("rank", origin.rank),
      fmt::arg("padded_rank", fmt::format("{:0{}}", origin.rank, std::to_string(job_.size).size())),
      fmt::arg("stream", origin.stream == Stream::out ? "stdout" : "stderr"), fmt::arg("pid", origin.process),
      fmt::arg("host", job_.hosts[host].name), fmt::arg("host_index", host), fmt::arg("job", job_name_),
      fmt::arg("job_index", job_.number), fmt::arg("job_number", job_.number + 1),
      fmt::arg("seconds", static_cast<long>(to_seconds(Clock::now() - start_))),
      fmt::arg("now", fmt::localtime(std::time(nullptr))));
}

}  // namespace plait
