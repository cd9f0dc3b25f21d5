#pragma once

#include "launcher/control/messages.hpp"

namespace plait {

// The tags and file names that a job asks for. A pattern is a format of {fmt}, with the fields {rank},
// {padded_rank}, {stream}, {pid}, {host}, {host_index}, {job}, {seconds} since the start, the time {now}, and
// the job's number from 0 in {job_index} and from 1 in {job_number}.
class OutputPatterns {
 public:
  struct Origin {
    int rank;
    Stream stream;
    int process;
  };

  explicit OutputPatterns(const JobPlan& job);

  std::string screen_tag(const Origin& origin) const { return filled(screen_tags_, origin); }
  std::string file_tag(const Origin& origin) const { return filled(file_tags_, origin); }
  // Empty if the stream goes to no file.
  std::string path(int rank, Stream stream) const { return filled(paths_, {rank, stream, 0}); }
  // Otherwise all jobs write to the same files.
  bool path_names_job(Stream stream) const {
    return paths_[static_cast<int>(stream)].find("{job") != std::string::npos;
  }

 private:
  std::string filled(const StreamPatterns& patterns, const Origin& origin) const;

  const JobPlan& job_;
  StreamPatterns screen_tags_;
  StreamPatterns file_tags_;
  StreamPatterns paths_;
  std::vector<int> host_of_rank_;
  std::string job_name_;
  Instant start_ = Clock::now();
};

}  // namespace plait
