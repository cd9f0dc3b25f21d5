#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "io/file_system.hpp"
#include "io/system_calls.hpp"

namespace plait::io {

// Tells two files of one name apart. A part is 0 where the file system does not say.
struct FileIdentity {
  std::uint64_t inode = 0;
  std::int64_t birth = 0;

  bool operator==(const FileIdentity&) const = default;
};

// One rank's descriptor of a file. Its calls block, repeat what was cut short, and throw an Error with the
// standard's class, the path and the host. Any threads may use one that is open.
class StoredFile {
 public:
  struct Unmap {
    void operator()(std::byte* start) const { calls.munmap(start, bytes); }
    SystemCalls& calls;
    std::size_t bytes;
  };
  using Mapping = std::unique_ptr<std::byte, Unmap>;

  // `name` is the program's, and may begin with a prefix such as "nfs:".
  StoredFile(SystemCalls& calls, std::string_view name, std::string_view host);
  StoredFile(const StoredFile&) = delete;
  ~StoredFile();

  SystemCalls& calls() const { return calls_; }
  const std::string& path() const { return path_; }
  const FileSystem& system() const { return system_; }
  const FileIdentity& identity() const { return identity_; }

  void open(int flags, mode_t permissions);
  // From now on no data stays in this host's cache.
  void bypass_cache();
  void close();
  void remove() const;

  // Both add to `moved` as they go. A read is short only at the end of the file.
  void read(Count offset, std::span<std::byte> data, Count& moved) const;
  void write(Count offset, std::span<const std::byte> data, Count& moved) const;
  // For writing, from the start of a page. Null if that does not work.
  Mapping map(Count offset, std::size_t bytes) const;
  void flush() const;
  // Later reads see what other hosts have written.
  void forget_cached_data() const;

  // As the server has it.
  Count size() const;
  void resize(Count size) const;
  void allocate(Count size) const;

 private:
  template <class Step>
  auto persist(std::string_view verb, const Step& step) const;
  void forget_cached_name() const;
  void allocate_by_writing(Count size) const;
  [[noreturn]] void refuse(std::string_view verb, int error) const;

  SystemCalls& calls_;
  std::string path_;
  std::string_view host_;
  int fd_ = -1;
  FileSystem system_;
  FileIdentity identity_;
};

}  // namespace plait::io
