#include "launcher/supervise/line_joiner.hpp"

namespace plait {

std::string LineJoiner::join(Author author, std::string_view tag, std::string_view text) {
  std::string bytes;
  // Its line has been ended for it.
  if (!text.empty() && interrupted_.erase(author) > 0 && text.front() == '\n') text.remove_prefix(1);
  if (!text.empty() && open_line_by_ && *open_line_by_ != author) {
    bytes = "\n";
    interrupted_.insert(*open_line_by_);
    open_line_by_.reset();
  }
  while (!text.empty()) {
    const std::size_t end = tag.empty() ? text.npos : text.find('\n');
    const std::string_view part = end == text.npos ? text : text.substr(0, end + 1);
    if (!open_line_by_) bytes += tag;
    bytes += part;
    open_line_by_ = part.ends_with('\n') ? std::nullopt : std::optional(author);
    text.remove_prefix(part.size());
  }
  return bytes;
}

}  // namespace plait
