#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/pmi_names.hpp"

namespace plait {

// Plait's mpirun begins its key-value space's name with this, and so offers the command `plait_exchange`:
// a rank sends `card=<hex>`, and the answer carries a sealed memory file that holds a CardTable.
// `plait_publish`, which has no answer, and `plait_await_cards` are its two halves. Two more have no answer:
// `plait_rejoin` takes a `finalize` back, and `plait_expect_barrier` says that a `barrier_in` is to come.
// With `finalize stays=1` a process keeps its rank.
inline constexpr std::string_view bulk_exchange_prefix = "plait-";

// The status that stands for an abort code. Only its low byte would reach the shell, where 256 means success.
inline int abort_status(int code) { return code != 0 && (code & 0xff) == 0 ? 1 : code & 0xff; }

// One line of the PMI-1 wire protocol: `cmd=put key=a value=b`. Servers differ in order and in extra fields.
class PmiMessage {
 public:
  explicit PmiMessage(std::string_view line);

  std::string_view command() const { return text("cmd"); }
  // Whether the line is this one word, as "endcmd" is.
  bool is(std::string_view word) const { return fields_.size() == 1 && fields_.contains(word); }
  // Empty if the field is missing.
  std::string_view text(std::string_view key) const;
  std::optional<int> number(std::string_view key) const;

 private:
  std::map<std::string, std::string, std::less<>> fields_;
};

// Cuts a byte stream into messages.
class PmiReader {
 public:
  static constexpr std::size_t longest_line = 1 << 20;

  void append(std::string_view bytes) { pending_ += bytes; }
  // Throws if a line is too long.
  std::optional<PmiMessage> next();

 private:
  std::string pending_;
};

}  // namespace plait
