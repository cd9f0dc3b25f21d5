#pragma once

#include <sys/types.h>

#include <filesystem>
#include <fstream>
#include <string>

// A line of /proc/PID/status, such as "RssAnon:", in MiB.
inline double memory_of(pid_t process, const std::string& field) {
  std::ifstream status("/proc/" + std::to_string(process) + "/status");
  for (std::string word; status >> word && word != field;) {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes / 1024;
}

inline int descriptors_of(pid_t process) {
  const std::filesystem::directory_iterator first("/proc/" + std::to_string(process) + "/fd");
  return int(std::distance(first, {}));
}
