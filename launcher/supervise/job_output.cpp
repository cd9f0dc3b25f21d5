#include "launcher/supervise/job_output.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/error.hpp"
#include "launcher/plan/limits.hpp"
#include "launcher/plan/stdin_ranks.hpp"

namespace plait {
namespace {

// A failure shows when the file is opened.
FileDescriptor create_with_folders(const std::string& path, bool keeps_contents) {
  for (std::size_t slash = 0; (slash = path.find('/', slash + 1)) != std::string::npos;) {
    mkdir(path.substr(0, slash).c_str(), 0777);
  }
  const std::string action = "make " + path;
  // Two paths may lead to one file.
  const int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (keeps_contents ? 0 : O_TRUNC);
  return FileDescriptor(checked(open(path.c_str(), flags, 0666), action));
}

std::optional<int> rank_that_prompts(const JobPlan& job) {
  if (job.number > 0) return std::nullopt;
  if (isatty(STDIN_FILENO) != 1 && isatty(STDOUT_FILENO) != 1 && job.size > 1) return std::nullopt;
  const StdinRanks readers = StdinRanks::of_job(job.stdin_rank, job.environment);
  for (int rank = 0; rank <= job.stdin_rank; ++rank) {
    if (readers.contains(rank)) return rank;
  }
  return 0;
}

// A rank's two streams may share a line, as they do without mpirun, unless each has its tag.
Author author_of(const JobPlan& job, const OutputPatterns::Origin& origin, std::string_view tag) {
  return 2 * (Author{job.number} * max_slots + origin.rank) +
         (tag.empty() ? 0 : static_cast<int>(origin.stream));
}

}  // namespace

JobOutput::JobOutput(EventLoop& loop, Console& console, const JobPlan& job)
    : loop_(loop), console_(console), job_(job), patterns_(job), prompting_rank_(rank_that_prompts(job)) {
  for (int rank = 0; rank < job.size; ++rank) {
    for (const Stream stream : {Stream::out, Stream::error})
      sources_.push_back({.origin = {rank, stream, 0}});
  }
}

Stream JobOutput::destination_of(const Source& source) const {
  return job_.output.merges_stderr ? Stream::out : source.origin.stream;
}

void JobOutput::open_files() {
  for (Source& source : sources_) {
    const std::string path = patterns_.path(source.origin.rank, destination_of(source));
    if (path.empty()) continue;
    const bool is_shared = job_.number > 0 && !patterns_.path_names_job(destination_of(source));
    if (!files_.contains(path)) files_.emplace(path, File{path, create_with_folders(path, is_shared)});
    source.file = &files_.at(path);
    ++source.file->source_count;
  }
}

void JobOutput::take(const message::Output& output) {
  Source& source = sources_[2 * output.rank + static_cast<int>(output.stream)];
  const std::size_t last_end = output.bytes.rfind('\n');
  const std::string_view unfinished = std::string_view(output.bytes).substr(last_end + 1);
  if (last_end != std::string::npos) {
    source.is_redrawn = false;
    source.impatience.reset();
  }
  source.origin.process = output.process;
  source.is_redrawn |= unfinished.find('\r') != std::string_view::npos;
  source.held += output.bytes;
  if (output.bytes.empty() || job_.output.is_raw || source.held.size() > longest_line) {
    release(source, source.held.size());
  } else if (last_end != std::string::npos) {
    release(source, source.held.size() - unfinished.size());
  }
  if (!source.held.empty() && !source.impatience && may_show_unfinished(source)) {
    source.impatience = loop_.after(std::chrono::milliseconds(100), [this, &source] {
      source.impatience.reset();
      release(source, source.held.size());
    });
  }
  if (source.file != nullptr && source.file->source_count == 1) write_to_file(source, output.bytes);
}

// A progress bar or a prompt ends in no newline.
bool JobOutput::may_show_unfinished(const Source& source) const {
  return source.is_redrawn || source.origin.rank == prompting_rank_;
}

void JobOutput::release(Source& source, std::size_t length) {
  if (length == 0) return;
  const std::string all = std::exchange(source.held, source.held.substr(length));
  const std::string_view text(all.data(), length);
  if (source.file == nullptr || !job_.output.files_only) {
    const std::string tag = patterns_.screen_tag(source.origin);
    console_.write(destination_of(source), author_of(job_, source.origin, tag), text, tag);
  }
  if (source.file != nullptr && source.file->source_count > 1) write_to_file(source, text);
}

void JobOutput::write_to_file(const Source& source, std::string_view text) {
  File& file = *source.file;
  const std::string tag = patterns_.file_tag(source.origin);
  const std::string bytes = file.lines.join(author_of(job_, source.origin, tag), tag, text);
  if (!file.descriptor || write_all(file.descriptor.get(), bytes)) return;
  const int error = errno;
  file.descriptor.reset();
  fail("cannot write {}: {}", file.path, errno_text(error));
}

void JobOutput::finish() {
  for (Source& source : sources_) release(source, source.held.size());
}

}  // namespace plait
