#pragma once

// Text files with one entry a line, such as host files and application files.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace plait {

inline constexpr std::size_t max_list_file_bytes = std::size_t{16} << 20;

// Pipes work too. Throws past max_list_file_bytes.
std::string read_list_file(const std::string& path);

// Visits each line that is not blank, trimmed and without its comment. An Error that `visit` throws gets
// `path` and the line's number put in front.
void for_each_entry(std::string_view text, std::string_view path,
                    const std::function<void(std::string_view)>& visit);

// The same for lines of words, as a shell reads them: with quotes, `#` in front of a comment, and a backslash
// that continues a line. Nothing is expanded.
void for_each_command(std::string_view text, std::string_view path,
                      const std::function<void(const std::vector<std::string>&)>& visit);

// It also gives the number of each command's first line.
void for_each_numbered_command(
    std::string_view text, std::string_view path,
    const std::function<void(std::size_t, const std::vector<std::string>&)>& visit);

}  // namespace plait
