#pragma once

#include <memory>
#include <string>

struct hwloc_bitmap_s;

namespace plait {

// Processors, by the operating system's numbers.
class CpuSet {
 public:
  // From a list such as "0-7,16"; empty if it is none.
  explicit CpuSet(const std::string& list = {});
  static CpuSet of_this_thread();

  std::string list() const;
  int count() const;
  bool operator==(const CpuSet& other) const;
  bool includes(const CpuSet& other) const;
  void add(const CpuSet& other);
  void remove(const CpuSet& other);

  // The package that holds them all, or -1.
  int package() const;
  // Confines the calling thread to these, and among them to those nearest to `near` in the host's topology.
  void bind_this_thread(const CpuSet* near) const;

 private:
  std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_s*)> bits_;
};

}  // namespace plait
