// What the kernel says about devices. One is named as an interface ("eth0"), an RDMA port ("mlx5_0:1") or an
// RDMA device, which means its first port. Any other name gets the harmless answer.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/network.hpp"

namespace plait::fabric {

bool is_interface(std::string_view device);
bool is_rdma_device(std::string_view device);
bool is_soft_roce_device(std::string_view device);
bool is_device_down(std::string_view device);
// Whether the device is attached away from all cores that this thread may run on.
bool is_device_far(std::string_view device);
// "InfiniBand" or "Ethernet" for an RDMA port.
std::string link_layer_of(std::string_view device);
// The port that has this address, if the device is an RDMA device with several; otherwise the device.
std::string port_with_address(std::string_view device, const IpAddress& ip);
// The same text for devices on one subnet.
std::string subnet_of(std::string_view device);

// Says what the limit on locked memory is and how to lift it, if it is too low to lock users' buffers.
std::optional<std::string> low_locked_memory();

}  // namespace plait::fabric
