#pragma once

#include "plait/transport.hpp"

namespace plait::tcp {

// The transport's host, which also tells each rail of its chunks, whichever lane or thread moves them. A
// connection may close only when all have arrived.
class CountingHost final : public TransportHost {
 public:
  explicit CountingHost(TransportHost& host) : host_(host) {}

  std::byte* chunk_destination(Rail& rail, const ChunkHeader& header) override;
  void chunk_landed(Rail& rail, const ChunkHeader& header) override;
  void chunk_sent(Rail& rail, const ChunkHeader& header) override;

  int rank() const override { return host_.rank(); }
  int size() const override { return host_.size(); }
  std::string_view host_name(int rank) const override { return host_.host_name(rank); }
  bool is_local(int rank) const override { return host_.is_local(rank); }
  std::string_view address_of(int rank) const override { return host_.address_of(rank); }
  std::span<const std::byte, 32> secret() const override { return host_.secret(); }
  std::string_view setting(std::string_view name) const override { return host_.setting(name); }
  void warn(std::string_view message) override { host_.warn(message); }
  bool sleepers_fence_for_all() const override { return host_.sleepers_fence_for_all(); }
  int bulk_threads() const override { return host_.bulk_threads(); }
  std::thread start_thread(std::function<void()> body) override {
    return host_.start_thread(std::move(body));
  }
  void rail_up(Rail& rail) override { host_.rail_up(rail); }
  void rail_down(Rail& rail, std::string_view cause) override { host_.rail_down(rail, cause); }
  void unreachable(int peer, std::string_view cause) override { host_.unreachable(peer, cause); }
  void frame_arrived(Rail& rail, std::span<const std::byte> frame) override {
    host_.frame_arrived(rail, frame);
  }

 private:
  TransportHost& host_;
};

}  // namespace plait::tcp
