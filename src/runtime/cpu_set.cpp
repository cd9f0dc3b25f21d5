#include "runtime/cpu_set.hpp"

#include <hwloc.h>
#include <sched.h>

#include <array>
#include <fstream>

#include "base/error.hpp"

namespace plait {
namespace {

// Room for 8,192 processors.
using KernelMask = std::array<unsigned long, 128>;

// For the result of a function that may have to enlarge a bitmap.
void grown(int result) {
  if (result != 0) throw std::bad_alloc();
}

// Loading hwloc's topology in every rank would take longer than the rest of MPI_Init.
int package_of_cpu(int cpu) {
  int package = -1;
  std::ifstream(fmt::format("/sys/devices/system/cpu/cpu{}/topology/physical_package_id", cpu)) >> package;
  return package;
}

// Narrows `cpus` to those under the lowest part of the host that holds `near` and any of them.
void keep_nearest(hwloc_bitmap_t cpus, hwloc_const_bitmap_t near) {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) return;
  // The x86 component would move this thread over every CPU.
  hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
  if (hwloc_topology_load(topology) == 0) {
    hwloc_obj_t part = hwloc_get_obj_covering_cpuset(topology, near);
    while (part != nullptr && hwloc_bitmap_intersects(part->cpuset, cpus) == 0) part = part->parent;
    if (part != nullptr) hwloc_bitmap_and(cpus, cpus, part->cpuset);
  }
  hwloc_topology_destroy(topology);
}

}  // namespace

CpuSet::CpuSet(const std::string& list) : bits_(hwloc_bitmap_alloc(), hwloc_bitmap_free) {
  if (!bits_) throw std::bad_alloc();
  if (hwloc_bitmap_list_sscanf(bits_.get(), list.c_str()) != 0 || count() < 0) hwloc_bitmap_zero(bits_.get());
}

CpuSet CpuSet::of_this_thread() {
  KernelMask mask{};
  checked(sched_getaffinity(0, sizeof mask, reinterpret_cast<cpu_set_t*>(mask.data())), "read the CPU mask");
  CpuSet cpus;
  grown(hwloc_bitmap_from_ulongs(cpus.bits_.get(), mask.size(), mask.data()));
  return cpus;
}

std::string CpuSet::list() const {
  std::string text(hwloc_bitmap_list_snprintf(nullptr, 0, bits_.get()), '\0');
  hwloc_bitmap_list_snprintf(text.data(), text.size() + 1, bits_.get());
  return text;
}

bool CpuSet::operator==(const CpuSet& other) const {
  return hwloc_bitmap_isequal(bits_.get(), other.bits_.get()) != 0;
}
bool CpuSet::includes(const CpuSet& other) const {
  return hwloc_bitmap_isincluded(other.bits_.get(), bits_.get()) != 0;
}
int CpuSet::count() const { return hwloc_bitmap_weight(bits_.get()); }
void CpuSet::add(const CpuSet& other) { grown(hwloc_bitmap_or(bits_.get(), bits_.get(), other.bits_.get())); }
void CpuSet::remove(const CpuSet& other) {
  grown(hwloc_bitmap_andnot(bits_.get(), bits_.get(), other.bits_.get()));
}

int CpuSet::package() const {
  const int first = package_of_cpu(hwloc_bitmap_first(bits_.get()));
  return count() == 1 || first == package_of_cpu(hwloc_bitmap_last(bits_.get())) ? first : -1;
}

void CpuSet::bind_this_thread(const CpuSet* near) const {
  CpuSet chosen;
  chosen.add(*this);
  if (near != nullptr && count() > 1) keep_nearest(chosen.bits_.get(), near->bits_.get());
  KernelMask mask{};
  hwloc_bitmap_to_ulongs(chosen.bits_.get(), mask.size(), mask.data());
  // A batch system may forbid these processors; the thread then stays where it is.
  sched_setaffinity(0, sizeof mask, reinterpret_cast<cpu_set_t*>(mask.data()));
}

}  // namespace plait
