#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/file_descriptor.hpp"
#include "launcher/plan/cores/topology.hpp"

namespace plait {

// Tells other jobs on this host, of any user, which CPUs are taken. A claim is a bound name in the abstract
// socket namespace: taking one is atomic, and the kernel drops it with its owner, however that ends.
class CoreClaims {
 public:
  explicit CoreClaims(std::string prefix = "plait-cpu") : prefix_(std::move(prefix)) {}

  // Claims all of `cpus`, or none if any is taken.
  bool claim(std::span<const Cpu> cpus);
  // The kernel's numbers of the CPUs that any job has claimed, this one too. Claims none.
  std::set<int> taken() const;
  std::vector<FileDescriptor> release() { return std::exchange(held_, {}); }

 private:
  std::string prefix_;
  std::vector<FileDescriptor> held_;
};

}  // namespace plait
