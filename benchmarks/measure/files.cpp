// Tests of MPI-IO. All ranks share one file, in which they hold alternate blocks.

#include <optional>

#include "base/error.hpp"
#include "benchmarks/common/curve.hpp"
#include "benchmarks/common/pattern.hpp"
#include "benchmarks/measure/buffer.hpp"
#include "benchmarks/measure/open_file.hpp"
#include "benchmarks/measure/timing.hpp"

namespace plait::bench {
namespace {

constexpr std::size_t file_bytes_per_rank = 16 << 20;

class FileTrial : public Trial {
 public:
  explicit FileTrial(const Context& context) : team(context.team), file(context) {
    OpenFile::require_support(team, file);
  }

  bool is_timed_by_slowest() const override { return true; }

 protected:
  Team team;
  ScratchFile file;
};

class OpenAndClose final : public FileTrial {
 public:
  using FileTrial::FileTrial;

  Duration round(std::uint64_t /*number*/) override {
    OpenFile(team, file, MPI_MODE_RDWR).close();
    return {};
  }
};

// Which of the file's blocks a rank's buffer stands for.
struct FileShare {
  std::size_t file_block(std::size_t own_block) const { return first + own_block * step; }

  std::size_t first;
  std::size_t step;
};

// A block's contents follow from its place in the file and from the batch. So what goes through the view can
// be checked by POSIX calls that know nothing of the view.
class FileTransfer : public FileTrial {
 public:
  FileTransfer(const Context& context, std::size_t size, OpenFile::Access kind)
      : FileTrial(context), access(kind), blocks_(context.options, file_bytes_per_rank / size, size) {
    fill(own_slice(), first_contents);
    file.write_own_slice(buffer());
  }

  std::span<std::byte> buffer() const { return {blocks_.data(), blocks_.count() * blocks_.length()}; }

 protected:
  static constexpr std::uint64_t first_contents = 0;  // batches count from 1

  FileShare own_view() const {
    return {static_cast<std::size_t>(team.rank), static_cast<std::size_t>(team.size)};
  }
  FileShare own_slice() const { return {team.rank * blocks_.count(), 1}; }

  void open_with_view(int mode) {
    opened.emplace(team, file, mode)
        .view_alternate_blocks(static_cast<int>(blocks_.count()), blocks_.length());
  }

  void fill(FileShare share, std::uint64_t batch) const {
    for (std::size_t i = 0; i < blocks_.count(); ++i)
      fill_bytes(blocks_[i], make_seed(batch, 0, share.file_block(i)));
  }

  void check(FileShare share, std::uint64_t batch) const {
    for (std::size_t i = 0; i < blocks_.count(); ++i) {
      const std::size_t block = share.file_block(i);
      if (const auto wrong = find_wrong_byte(blocks_[i], make_seed(batch, 0, block))) {
        fail("wrong data at byte {} of the file", block * blocks_.length() + *wrong);
      }
    }
  }

  OpenFile::Access access;
  std::optional<OpenFile> opened;

 private:
  Blocks<std::byte> blocks_;
};

// Each batch ends by closing the file. MPI_File_sync would also show the data to POSIX, but waits for the
// disk.
class FileWrites final : public FileTransfer {
 public:
  using FileTransfer::FileTransfer;

  void prepare(std::uint64_t batch) override {
    batch_ = batch;
    fill(own_view(), batch);
    open_with_view(MPI_MODE_RDWR);
  }

  Duration round(std::uint64_t /*number*/) override {
    opened->write(access, buffer());
    return {};
  }

  void verify() override {
    opened->close();
    file.read_own_slice(buffer());
    check(own_slice(), batch_);
  }

 private:
  std::uint64_t batch_ = 0;
};

class FileReads final : public FileTransfer {
 public:
  FileReads(const Context& context, std::size_t size, OpenFile::Access kind)
      : FileTransfer(context, size, kind) {
    open_with_view(MPI_MODE_RDONLY);
  }

  // Other contents, so that a byte which the library leaves unread is noticed.
  void prepare(std::uint64_t batch) override { fill(own_view(), batch); }

  Duration round(std::uint64_t /*number*/) override {
    opened->read(access, buffer());
    return {};
  }

  void verify() override { check(own_view(), first_contents); }
};

double open_and_close_time(const Context& context, std::size_t /*size*/) {
  OpenAndClose trial(context);
  return seconds_per_round(context, trial) * 1e6;
}

template <class Transfers, OpenFile::Access access>
double file_bandwidth(const Context& context, std::size_t size) {
  if (size == 0 || size > file_bytes_per_rank) {
    throw UnfitSize{fmt::format("a block must have from 1 to {} bytes", format_size(file_bytes_per_rank))};
  }
  Transfers trial(context, size, access);
  const double bytes = static_cast<double>(trial.buffer().size()) * context.team.size;
  return bytes / seconds_per_round(context, trial) / 1e6;
}

}  // namespace

std::vector<Test> file_tests() {
  using enum Test::Ranks;
  using enum OpenFile::Access;
  constexpr std::string_view sizes = "64,4K,1M";
  return {
      {"file_open", "opening and closing a file", all, "", "", unit::microseconds, open_and_close_time},
      {"file_write_all", "a collective write of alternate blocks, 16 MiB for each rank", all, "bytes", sizes,
       unit::bandwidth, file_bandwidth<FileWrites, collective>},
      {"file_read_all", "a collective read of alternate blocks, 16 MiB for each rank", all, "bytes", sizes,
       unit::bandwidth, file_bandwidth<FileReads, collective>},
      {"file_write", "as file_write_all, with independent calls", all, "bytes", sizes, unit::bandwidth,
       file_bandwidth<FileWrites, independent>},
      {"file_read", "as file_read_all, with independent calls", all, "bytes", sizes, unit::bandwidth,
       file_bandwidth<FileReads, independent>},
  };
}

}  // namespace plait::bench
