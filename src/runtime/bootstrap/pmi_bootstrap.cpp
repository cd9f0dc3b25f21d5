#include <poll.h>
#include <sys/mman.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/card_table.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "runtime/bootstrap/launchers.hpp"
#include "runtime/bootstrap/pmi_connection.hpp"

namespace plait {
namespace {

std::string hex_of(std::string_view bytes) { return to_hex(std::as_bytes(std::span(bytes))); }

// Plait's mpirun takes one message from each rank. Other launchers take a put each, and a get for each peer.
class PmiBootstrap final : public Bootstrap {
 public:
  explicit PmiBootstrap(const Environment& environment) : launcher_(environment) {
    launcher_.ask("cmd=init pmi_version=1 pmi_subversion=1", "response_to_init");
    space_ = launcher_.ask("cmd=get_my_kvsname", "my_kvsname").text("kvsname");
    // Slurm answers -1.
    program_number_ = std::max(0, launcher_.ask("cmd=get_appnum", "appnum").number("appnum").value_or(0));
  }

  ~PmiBootstrap() override { drop_table(); }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  int program_number() const override { return program_number_; }

  bool is_own_mpirun() const override { return space_.starts_with(bulk_exchange_prefix); }

  void publish(std::string_view card) override {
    drop_table();
    ++exchanges_;
    is_own_mpirun() ? launcher_.send("cmd=plait_publish card=" + hex_of(card)) : publish_by_keys(card);
  }
  bool has_all_cards() override {
    if (!table_) is_own_mpirun() ? poll_for_table() : poll_for_keys();
    return table_.has_value();
  }
  std::string_view card_of(int rank) const override { return table_->card_of(rank); }
  const Secret& secret() const override { return table_->secret(); }

  void begin_barrier() override {
    launcher_.send("cmd=barrier_in");
    in_barrier_ = true;
  }
  void announce_barrier() override {
    if (is_own_mpirun()) launcher_.send("cmd=plait_expect_barrier");
  }
  bool barrier_ended() override {
    if (in_barrier_ && launcher_.poll_answer("barrier_out")) in_barrier_ = false;
    return !in_barrier_;
  }
  int descriptor() const override { return launcher_.descriptor(); }

  void finalize() override {
    launcher_.ask("cmd=finalize", "finalize_ack");
    if (!is_own_mpirun()) give_up_place_in_job();
  }
  bool can_rejoin() const override { return is_own_mpirun(); }
  void pause() override { launcher_.ask("cmd=finalize stays=1", "finalize_ack"); }
  void rejoin() override { launcher_.send("cmd=plait_rejoin"); }

  [[noreturn]] void abort(int exit_code) override {
    flush_standard_output();
    if (!is_own_mpirun()) let_output_reach_srun();
    const int status = abort_status(exit_code);
    // Another launcher that sees the exit before the message would report a crash.
    if (launcher_.post(fmt::format("cmd=abort exitcode={}", is_own_mpirun() ? exit_code : status)) &&
        !is_own_mpirun()) {
      poll(nullptr, 0, 1000);
    }
    _exit(status);
  }

 private:
  static constexpr char more_follows = '+';

  void drop_table() {
    table_.reset();
    if (!mapped_.empty()) munmap(mapped_.data(), mapped_.size());
    mapped_ = {};
  }

  void poll_for_table() {
    if (!std::exchange(in_barrier_, true)) return launcher_.send("cmd=plait_await_cards");
    if (!launcher_.poll_answer("plait_cards")) return;
    in_barrier_ = false;
    const FileDescriptor file = launcher_.take_attachment();
    const std::size_t length = checked(lseek(file.get(), 0, SEEK_END), "receive the ranks' addresses");
    void* start = mmap(nullptr, length, PROT_READ, MAP_PRIVATE, file.get(), 0);
    if (start == MAP_FAILED) fail_with_errno("map the ranks' addresses");
    mapped_ = {static_cast<char*>(start), length};
    table_.emplace(std::string_view(mapped_.data(), mapped_.size()), size_);
  }

  // A key cannot be given a second value.
  std::string card_key(int rank) const { return fmt::format("plait-card-{}-{}", exchanges_, rank); }
  std::string secret_key() const { return fmt::format("plait-secret-{}", exchanges_); }

  void publish_by_keys(std::string_view card) {
    const int longest_value = launcher_.ask("cmd=get_maxes", "maxes").number("vallen_max").value_or(0);
    // Servers count the key and the rest of the line against their buffers in different ways.
    const std::size_t piece = std::clamp(longest_value * 3 / 8, 16, 384);
    if (rank_ == 0) put(secret_key(), Secret::random().hex(), piece);
    put(card_key(rank_), card, piece);
    begin_barrier();
  }

  void poll_for_keys() {
    if (!barrier_ended()) return;
    std::vector<std::string> cards;
    cards.reserve(size_);
    for (int peer = 0; peer < size_; ++peer) cards.push_back(get(card_key(peer)));
    const auto secret = Secret::from_hex(get(secret_key()));
    if (!secret) fail("the launcher has garbled the job's secret");
    gathered_ = CardTable::pack(*secret, cards);
    table_.emplace(gathered_, size_);
  }

  // A value goes in pieces, each in hex behind a mark that says whether it is the last.
  void put(std::string_view key, std::string_view bytes, std::size_t piece) {
    for (std::size_t index = 0; index == 0 || !bytes.empty(); ++index) {
      const std::string_view part = bytes.substr(0, piece);
      bytes.remove_prefix(part.size());
      launcher_.ask(fmt::format("cmd=put kvsname={} key={}-{} value={}{}", space_, key, index,
                                bytes.empty() ? '.' : more_follows, hex_of(part)),
                    "put_result");
    }
  }

  std::string get(std::string_view key) {
    std::string bytes;
    for (std::size_t index = 0;; ++index) {
      const PmiMessage answer =
          launcher_.ask(fmt::format("cmd=get kvsname={} key={}-{}", space_, key, index), "get_result");
      const std::string_view value = answer.text("value");
      const auto part = value.empty() ? std::nullopt : bytes_from_hex(value.substr(1));
      if (!part) fail("the launcher has garbled the value of {}", key);
      bytes += *part;
      if (value.front() != more_follows) return bytes;
    }
  }

  PmiConnection launcher_;
  const int rank_ = launcher_.rank();
  const int size_ = launcher_.size();
  int program_number_ = 0;
  std::string space_;
  int exchanges_ = 0;
  bool in_barrier_ = false;
  std::span<char> mapped_;  // the table's bytes are either here
  std::string gathered_;    // or here
  std::optional<CardTable> table_;
};

}  // namespace

std::unique_ptr<Bootstrap> join_through_pmi(const Environment& environment) {
  return std::make_unique<PmiBootstrap>(environment);
}

}  // namespace plait
