#include "tests/collectives/trial.hpp"

#include <numeric>

#include "collectives/operations.hpp"

namespace plait::coll {
namespace {

using Values = std::vector<std::uint32_t>;
constexpr std::uint32_t untouched = 0xdeadbeef;

// Composes maps x -> high * x + low, on 16 bits.
std::uint32_t compose(std::uint32_t first, std::uint32_t second) {
  return (first >> 16) * (second >> 16) << 16 | (((second >> 16) * (first & 0xffff) + second) & 0xffff);
}

// What `from` gives `to`, where `to` is -1 for data that is the same for all.
Values data_of(int from, int to, int count) {
  Values values(count);
  for (int index = 0; index < count; ++index) {
    values[index] = ((from * 1009U + to + 2) * 1000003U + index) * 2654435761U | 1U << 16;
  }
  return values;
}

// Blocks in a program's memory, with what they must hold in the end. The rest must stay untouched.
class Memory {
 public:
  Memory(const std::vector<int>& counts, bool gaps, bool scattered) : stride_(gaps ? 2 : 1), counts_(counts) {
    if (gaps) layout_ = Layout::resized(*layout_, 0, 8);
    int end = 1;
    starts_.resize(counts.size());
    for (std::size_t turn = 0; turn < counts.size(); ++turn) {
      const std::size_t block = scattered ? counts.size() - 1 - turn : turn;
      starts_[block] = end;
      end += counts[block] * stride_ + (scattered ? 1 : 0);
    }
    words_.assign(end + 1, untouched);
    expected_ = words_;
  }

  const Layout& layout() const { return *layout_; }
  int stride() const { return stride_; }
  void* address(int block = 0) { return &words_[starts_[block]]; }
  Buffer buffer(int block = 0) { return layout_->buffer(address(block), counts_[block]); }
  Blocks blocks(bool listed) {
    if (!listed) return {address(), counts_[0], *layout_};
    std::vector<Buffer> buffers(counts_.size());
    for (int block = 0; block < std::ssize(buffers); ++block) buffers[block] = buffer(block);
    return Blocks(std::move(buffers));
  }

  void put(int block, const Values& values) {
    write(words_, block, values);
    expect(block, values);
  }
  void expect(int block, const Values& values) { write(expected_, block, values); }
  void take_back() {
#ifdef __SANITIZE_ADDRESS__
    words_ = Values();  // so that a late read shows too
#endif
    words_.assign(words_.size(), ~untouched);
    expected_ = words_;
  }
  void verify(int rank) const {
    if (words_ == expected_) return;
    const auto wrong = std::mismatch(words_.begin(), words_.end(), expected_.begin());
    fail("word {} of {} on rank {} is {:x}, not {:x}", wrong.first - words_.begin(), words_.size(), rank,
         *wrong.first, *wrong.second);
  }

 private:
  void write(Values& words, int block, const Values& values) const {
    for (std::size_t index = 0; index < values.size(); ++index)
      words[starts_[block] + index * stride_] = values[index];
  }

  LayoutPtr layout_ = Layout::of(Element::uint32);
  int stride_;
  std::vector<int> counts_;
  std::vector<int> starts_;
  Values words_;
  Values expected_;
};

class Player final : public Part {
 public:
  Player(const Trial& trial, const Comm& comm)
      : trial_(trial),
        comm_(comm),
        self_(comm.group().job_rank(comm.rank())),
        peers_(comm.peers().job_ranks()),
        in_place_(trial.in_place && !comm.is_inter()),
        root_(comm.peers().rank_of(trial.root)) {
    if (comm.is_inter() && self_ == trial.root) root_ = root_is_here;
    body_ = prepare();
  }

  Task begin(Call& call) override { return body_(call); }

  SimJob::Body prepare() {
    switch (trial_.collective) {
      case Collective::barrier:
        return barrier;
      case Collective::bcast:
        return set_up_bcast();
      case Collective::gather:
      case Collective::gatherv:
        return set_up_gather();
      case Collective::scatter:
      case Collective::scatterv:
        return set_up_scatter();
      case Collective::allgather:
      case Collective::allgatherv:
        return set_up_allgather();
      case Collective::alltoall:
      case Collective::alltoallv:
        return set_up_alltoall();
      case Collective::reduce_scatter:
        return set_up_reduce_scatter();
      default:
        return set_up_reduction();
    }
  }

  void verify() const override {
    for (const Memory& memory : memories_) memory.verify(self_);
  }
  void take_back() override {
    for (Memory& memory : memories_) memory.take_back();
  }

 private:
  bool varies() const {
    const Collective kind = trial_.collective;
    return kind == Collective::gatherv || kind == Collective::scatterv || kind == Collective::allgatherv ||
           kind == Collective::alltoallv;
  }
  bool is_root() const { return self_ == trial_.root; }
  int count_for(int number) const { return varies() ? trial_.count * (number % 3) : trial_.count; }
  bool has_gaps() const { return trial_.gaps && (self_ + memories_.size()) % 3 != 1; }

  Memory& one_block(int count) { return memories_.emplace_back(std::vector{count}, has_gaps(), false); }
  Memory& block_for_each(int number) {
    std::vector<int> counts(peers_.size());
    for (std::size_t peer = 0; peer < peers_.size(); ++peer) counts[peer] = count_for(peers_[peer] + number);
    return memories_.emplace_back(counts, has_gaps(), varies() && self_ % 2 == 1);
  }

  SimJob::Body set_up_bcast() {
    if (root_ == no_rank) return [=, this](Call& call) { return bcast(call, buffer_, root_); };
    Memory& data = one_block(trial_.count);
    data.expect(0, data_of(trial_.root, -1, trial_.count));
    if (is_root()) data.put(0, data_of(self_, -1, trial_.count));
    buffer_ = data.buffer();
    return [=, this](Call& call) { return bcast(call, buffer_, root_); };
  }

  void give_own_block(Memory* all) {
    const Values own = data_of(self_, -1, count_for(self_));
    if (in_place_ && all != nullptr) return all->put(comm_.rank(), own);
    Memory& memory = one_block(count_for(self_));
    memory.put(0, own);
    own_ = memory.buffer();
  }
  Memory& expect_all_blocks() {
    Memory& all = block_for_each(0);
    for (int peer = 0; peer < std::ssize(peers_); ++peer)
      all.expect(peer, data_of(peers_[peer], -1, count_for(peers_[peer])));
    receive_ = all.blocks(varies());
    return all;
  }

  SimJob::Body set_up_gather() {
    Memory* all = is_root() ? &expect_all_blocks() : nullptr;
    if (root_ >= 0) give_own_block(all);
    return [=, this](Call& call) { return (varies() ? gatherv : gather)(call, own_, receive_, root_); };
  }

  SimJob::Body set_up_allgather() {
    give_own_block(&expect_all_blocks());
    return [=, this](Call& call) { return (varies() ? allgatherv : allgather)(call, own_, receive_); };
  }

  SimJob::Body set_up_scatter() {
    if (is_root()) {
      Memory& all = block_for_each(0);
      for (int peer = 0; peer < std::ssize(peers_); ++peer)
        all.put(peer, data_of(self_, peers_[peer], count_for(peers_[peer])));
      send_ = all.blocks(varies());
    }
    if (root_ >= 0 && !(is_root() && in_place_)) {
      Memory& own = one_block(count_for(self_));
      own.expect(0, data_of(trial_.root, self_, count_for(self_)));
      own_ = own.buffer();
    }
    return [=, this](Call& call) { return (varies() ? scatterv : scatter)(call, send_, own_, root_); };
  }

  SimJob::Body set_up_alltoall() {
    Memory& incoming = block_for_each(self_);
    Memory& outgoing = in_place_ ? incoming : block_for_each(self_);
    for (int peer = 0; peer < std::ssize(peers_); ++peer) {
      outgoing.put(peer, data_of(self_, peers_[peer], count_for(self_ + peers_[peer])));
      incoming.expect(peer, data_of(peers_[peer], self_, count_for(self_ + peers_[peer])));
    }
    if (!in_place_) send_ = outgoing.blocks(varies());
    receive_ = incoming.blocks(varies());
    return [=, this](Call& call) { return (varies() ? alltoallv : alltoall)(call, send_, receive_); };
  }

  std::uint32_t combine(std::uint32_t left, std::uint32_t right) const {
    return trial_.reducer == Trial::Reducer::ordered ? compose(left, right) : left + right;
  }
  Values sum_of_first(int peers, int count) const {
    Values sum = data_of(peers_[0], -1, count);
    for (int peer = 1; peer < peers; ++peer) {
      const Values term = data_of(peers_[peer], -1, count);
      for (int index = 0; index < count; ++index) sum[index] = combine(sum[index], term[index]);
    }
    return sum;
  }

  // Gives the memory for the result, which is laid out like the input.
  Memory& prepare_reduction(int count, bool in_place) {
    const bool gaps = has_gaps();
    Memory& input = memories_.emplace_back(std::vector{count}, gaps, false);
    input.put(0, data_of(self_, -1, count));
    Memory& output = in_place ? input : memories_.emplace_back(std::vector{count}, gaps, false);
    reduction_ = {input.address(), output.address(), count, &input.layout(), Operation(Operator::sum)};
    if (trial_.reducer == Trial::Reducer::sum) return output;
    const auto function = [this, stride = input.stride()](const void* in, void* inout, Count items) {
      const auto* left = static_cast<const std::uint32_t*>(in);
      auto* right = static_cast<std::uint32_t*>(inout);
      if (self_ == trial_.throwing_rank) throw std::runtime_error("the operation threw");
      for (Count at = 0; at < items * stride; at += stride) right[at] = combine(left[at], right[at]);
    };
    reduction_.operation = Operation(function, trial_.reducer == Trial::Reducer::own_sum);
    return output;
  }

  SimJob::Body set_up_reduction() {
    const Collective kind = trial_.collective;
    int terms = static_cast<int>(peers_.size());
    if (kind == Collective::reduce && !is_root()) terms = 0;
    if (kind == Collective::scan || kind == Collective::exscan)
      terms = comm_.rank() + (kind == Collective::scan ? 1 : 0);
    Memory& output = prepare_reduction(trial_.count, in_place_ && (kind != Collective::reduce || is_root()));
    if (terms > 0) output.expect(0, sum_of_first(terms, trial_.count));
    if (kind == Collective::reduce) return [=, this](Call& call) { return reduce(call, reduction_, root_); };
    return [=, this](Call& call) {
      return (kind == Collective::allreduce ? allreduce
              : kind == Collective::scan    ? scan
                                            : exscan)(call, reduction_);
    };
  }

  SimJob::Body set_up_reduce_scatter() {
    // The two sides of an intercommunicator need one total.
    const int each = trial_.count * (comm_.is_inter() ? comm_.peers().size() : 1);
    counts_.assign(comm_.size(), each);
    for (int rank = 1; trial_.uneven && rank < comm_.size(); rank += 3)
      counts_[rank - 1] += std::exchange(counts_[rank], 0);
    Memory& output = prepare_reduction(each * comm_.size(), in_place_);
    const Values sum = sum_of_first(static_cast<int>(peers_.size()), each * comm_.size());
    const auto first =
        sum.begin() + std::accumulate(counts_.begin(), counts_.begin() + comm_.rank(), Count{0});
    output.expect(0, Values(first, first + counts_[comm_.rank()]));
    reduction_.count = each;
    return [=, this](Call& call) {
      return trial_.uneven ? reduce_scatter(call, reduction_, counts_)
                           : reduce_scatter_block(call, reduction_);
    };
  }

  Trial trial_;
  const Comm& comm_;
  int self_;
  std::vector<int> peers_;
  bool in_place_;
  int root_;
  std::deque<Memory> memories_;
  Buffer buffer_;
  OwnBlock own_;
  Blocks send_;
  Blocks receive_;
  Reduction reduction_;
  std::vector<Count> counts_;
  SimJob::Body body_;
};

std::string describe(const Trial& trial) {
  return fmt::format("{} of {} to root {}, form {}, reducer {}{}{}{}", name_of(trial.collective), trial.count,
                     trial.root, static_cast<int>(trial.form), static_cast<int>(trial.reducer),
                     trial.in_place ? ", in place" : "", trial.gaps ? ", with gaps" : "",
                     trial.uneven ? ", with counts" : "");
}

}  // namespace

std::unique_ptr<Part> part_in(const Trial& trial, const Comm& comm) {
  return std::make_unique<Player>(trial, comm);
}

void carry_out(SimJob& job, const SimJob::Comms& comms, const Trial& trial) {
  std::deque<Player> players;
  try {
    job.run(
        comms, [&](Call& call) { return players.emplace_back(trial, call.comm).begin(call); }, trial.form);
    for (const Player& player : players) player.verify();
  } catch (const Error& error) {
    fail("{}, on {} ranks: {}", describe(trial), job.size(), error.what());
  }
}

}  // namespace plait::coll
