#include "base/pmi_message.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace plait {

PmiMessage::PmiMessage(std::string_view line) {
  for (const std::string& field : split(line, " ")) {
    const std::size_t equals = field.find('=');
    fields_.emplace(field.substr(0, equals), equals == std::string::npos ? "" : field.substr(equals + 1));
  }
}

std::string_view PmiMessage::text(std::string_view key) const {
  const auto field = fields_.find(key);
  return field == fields_.end() ? std::string_view() : field->second;
}

std::optional<int> PmiMessage::number(std::string_view key) const { return parse_number<int>(text(key)); }

std::optional<PmiMessage> PmiReader::next() {
  const std::size_t end = pending_.find('\n');
  if (std::min(end, pending_.size()) > longest_line) fail("a PMI line is over {} bytes long", longest_line);
  if (end == std::string::npos) return std::nullopt;
  PmiMessage message(std::string_view(pending_).substr(0, end));
  pending_.erase(0, end + 1);
  return message;
}

}  // namespace plait
