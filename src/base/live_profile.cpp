#include "base/live_profile.hpp"

#include <sys/mman.h>

#include <atomic>
#include <cstddef>

#include "base/codec.hpp"
#include "base/memory_file.hpp"

namespace plait {
namespace {

constexpr std::size_t room_for_summary = 1 << 20;

FileDescriptor make_memory_if_possible(std::size_t size) try {
  return make_memory(size);
} catch (const Error&) {
  return {};
}

std::string bytes_in_file(int file, std::size_t start, std::size_t size, std::size_t room) {
  std::string bytes(std::min(size, room), '\0');
  if (pread(file, bytes.data(), bytes.size(), off_t(start)) != ssize_t(size)) fail("the profile is damaged");
  return bytes;
}

}  // namespace

struct LiveProfile::Memory {
  struct Header {
    std::size_t counter_bytes;
    std::size_t summaries_published;  // the two places take turns
    std::size_t summary_bytes[2];
  };

  Header header;
  alignas(64) char counters[room_for_counters];
  char summaries[2][room_for_summary];
};

LiveProfile::LiveProfile() : file_(make_memory_if_possible(sizeof(Memory))) {
  void* start = mmap(nullptr, sizeof(Memory), PROT_READ | PROT_WRITE,
                     file_ ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS, file_.get(), 0);
  if (start == MAP_FAILED) fail_with_errno("map memory for the profile");
  memory_ = static_cast<Memory*>(start);
}

LiveProfile::~LiveProfile() { munmap(memory_, sizeof(Memory)); }

std::span<char> LiveProfile::counters() const { return {memory_->counters, memory_->header.counter_bytes}; }

std::span<char> LiveProfile::spare_room() const {
  return std::span(memory_->counters).subspan(memory_->header.counter_bytes);
}

void LiveProfile::publish_counters(std::size_t bytes) {
  std::atomic_thread_fence(std::memory_order_release);
  memory_->header.counter_bytes += bytes;
}

void LiveProfile::publish_summary(std::string_view summary) {
  if (summary.size() > room_for_summary) return;
  const std::size_t place = (memory_->header.summaries_published + 1) % 2;
  memory_->header.summary_bytes[place] = summary.copy(memory_->summaries[place], summary.size());
  std::atomic_thread_fence(std::memory_order_release);
  ++memory_->header.summaries_published;
}

ProfileCopy LiveProfile::copy_from(int descriptor) {
  const auto read_header = [descriptor] {
    constexpr std::size_t size = sizeof(Memory::Header);
    return Decoder(bytes_in_file(descriptor, 0, size, size)).next<Memory::Header>();
  };
  for (;;) {
    const Memory::Header header = read_header();
    const std::size_t place = header.summaries_published % 2;
    ProfileCopy copy{
        Clock::now(),
        bytes_in_file(descriptor, offsetof(Memory, counters), header.counter_bytes, room_for_counters),
        bytes_in_file(descriptor, offsetof(Memory, summaries) + place * room_for_summary,
                      header.summary_bytes[place], room_for_summary)};
    if (read_header().summaries_published == header.summaries_published) return copy;
  }
}

}  // namespace plait
