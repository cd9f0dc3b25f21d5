// A rank's address is a random name, and then the locator of its doorbells, if it has any.
#pragma once

#include <cstring>
#include <string>
#include <string_view>

#include "base/host_memory.hpp"
#include "base/secret.hpp"

namespace plait::shm {

inline constexpr std::string_view name_prefix = "plait-";
inline constexpr std::size_t name_size = name_prefix.size() + 20;

inline std::string make_address(const HostMemory* doorbells) {
  std::array<std::byte, (name_size - name_prefix.size()) / 2> random{};
  fill_random(random);
  std::string address = std::string(name_prefix) + to_hex(random);
  if (doorbells != nullptr)
    address.append(reinterpret_cast<const char*>(&doorbells->locator()), sizeof(HostMemory::Locator));
  return address;
}

inline std::string_view listener_name(std::string_view address) { return address.substr(0, name_size); }
inline std::string_view wake_socket_name(std::string_view address) {
  return address.substr(0, name_size - 1);
}

inline HostMemory::Locator doorbell_locator(std::string_view address) {
  HostMemory::Locator locator;
  if (address.size() == name_size + sizeof locator)
    std::memcpy(&locator, &address[name_size], sizeof locator);
  return locator;
}

}  // namespace plait::shm
