#include "launcher/supervise/job_output.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/error.hpp"

namespace plait {
namespace {

std::string_view name_of_stream(Stream stream) { return stream == Stream::out ? "stdout" : "stderr"; }

// A failure shows when the file is opened.
void make_folders_above(const std::string& path) {
  for (std::size_t slash = 0; (slash = path.find('/', slash + 1)) != std::string::npos;) {
    mkdir(path.substr(0, slash).c_str(), 0777);
  }
}

}  // namespace

JobOutput::JobOutput(EventLoop& loop, Console& console, const JobPlan& job)
    : loop_(loop),
      console_(console),
      job_(job),
      is_interactive_(isatty(STDIN_FILENO) == 1 || isatty(STDOUT_FILENO) == 1 || job.size == 1),
      sources_(std::size_t{2} * job.size) {}

// As Open MPI lays them out.
std::string JobOutput::copy_path(int rank, Stream stream) const {
  return fmt::format("{}/1/rank.{:0{}}/{}", job_.output.folder, rank, std::to_string(job_.size).size(),
                     name_of_stream(stream));
}

void JobOutput::open_files() {
  if (job_.output.folder.empty()) return;
  for (int rank = 0; rank < job_.size; ++rank) {
    make_folders_above(copy_path(rank, Stream::out));
    for (const Stream stream : {Stream::out, Stream::error}) {
      const std::string path = copy_path(rank, stream);
      const std::string action = "make " + path;
      source_of(rank, stream)
          .copy.reset(checked(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), action));
    }
  }
}

void JobOutput::take(const message::Output& output) {
  Source& source = source_of(output.rank, output.stream);
  source.held += output.bytes;
  const std::size_t last_end = output.bytes.rfind('\n');
  if (output.bytes.empty() || source.held.size() > longest_line) {
    show(output.rank, output.stream, source.held.size());
  } else if (last_end != std::string::npos) {
    show(output.rank, output.stream, source.held.size() - (output.bytes.size() - last_end - 1));
  }
  // A prompt or a progress bar ends in no newline.
  if (is_interactive_ && output.rank == std::max(job_.stdin_rank, 0)) {
    if (last_end != std::string::npos) source.prompt.reset();
    if (!source.held.empty() && !source.prompt) await_rest_of_line(output.rank, output.stream);
  }
  if (source.copy && !write_all(source.copy.get(), output.bytes)) {
    const int error = errno;
    source.copy.reset();
    fail("cannot write {}: {}", copy_path(output.rank, output.stream), errno_text(error));
  }
}

void JobOutput::await_rest_of_line(int rank, Stream stream) {
  Source& source = source_of(rank, stream);
  source.prompt = loop_.after(std::chrono::milliseconds(100), [this, &source, rank, stream] {
    source.prompt.reset();
    show(rank, stream, source.held.size());
  });
}

std::string JobOutput::tag_of(int rank, Stream stream) const {
  if (job_.output.tag == OutputTag::hydra) return fmt::format("[{}] ", rank);
  return job_.output.tag == OutputTag::none ? "" : fmt::format("[1,{}]<{}>:", rank, name_of_stream(stream));
}

void JobOutput::show(int rank, Stream stream, std::size_t length) {
  Source& source = source_of(rank, stream);
  const std::string tag = tag_of(rank, stream);
  std::string text;
  for (std::string_view rest(source.held.data(), length); !rest.empty();) {
    const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
    if (!source.mid_line) text += tag;
    text += line;
    source.mid_line = !line.ends_with('\n');
    rest.remove_prefix(line.size());
  }
  source.held = source.held.substr(length);
  console_.write(stream, rank, text);
}

void JobOutput::finish() {
  for (int rank = 0; rank < job_.size; ++rank) {
    for (const Stream stream : {Stream::out, Stream::error})
      show(rank, stream, source_of(rank, stream).held.size());
  }
}

}  // namespace plait
