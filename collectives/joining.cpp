#include "collectives/joining.hpp"

#include <algorithm>
#include <numeric>

#include "base/codec.hpp"
#include "base/text.hpp"
#include "collectives/algorithms.hpp"

namespace plait::coll {
namespace {

using Nonce = std::array<std::byte, 16>;

// What a leader tells the other.
struct Introduction {
  std::vector<ProcessName> members;
  std::string customs;
  std::string host_key;  // empty if they are on several
  Nonce nonce{};
  Context within_job = 0;
  Context across_jobs = 0;
};

auto members(Introduction& m) {
  return std::tie(m.members, m.customs, m.host_key, m.nonce, m.within_job, m.across_jobs);
}

// What it then tells its group.
struct Terms {
  std::vector<ProcessName> remote;
  Context context = 0;
  bool spans_hosts = false;
  Nonce nonce{};
  Proof masked_secret{};  // the network may be tapped
};

auto members(Terms& m) { return std::tie(m.remote, m.context, m.spans_hosts, m.nonce, m.masked_secret); }

struct TextHeader {
  std::uint64_t size = 0;
  std::uint64_t error_class = 0;  // unless it is success, the text says why
};

// All that the transfers of one joining use.
struct Meeting {
  Meeting(const Team& of_team, int its_leader, LeaderLine* leaders_line)
      : team(of_team), leader(its_leader), line(team.rank == leader ? leaders_line : nullptr) {}

  Team team;
  int leader;
  LeaderLine* line;
  TextHeader header;
  std::string outgoing;
  std::string incoming;
  std::vector<Count> card_starts;
  std::unique_ptr<PendingDomain> domain;
};

template <class Value>
Buffer memory_of(const Value& value) {
  return Buffer::dense(&value, sizeof value);
}

Buffer memory_of(const std::string& text) { return Buffer::dense(text.data(), text.size()); }

Task swap_buffers(Call& call, Buffer outgoing, Buffer incoming) {
  Transfer sending = Transfer::send_over(call, *call.bridge, outgoing);
  co_await Transfer::receive_over(call, *call.bridge, incoming);
  co_await sending;
}

Task swap_texts(Call& call, const std::string& outgoing, std::string* incoming) {
  const std::uint64_t own_size = outgoing.size();
  std::uint64_t size = 0;
  co_await swap_buffers(call, memory_of(own_size), memory_of(size));
  if (call.failure) co_return;
  try {
    incoming->resize(size);
  } catch (const std::bad_alloc&) {
    call.abort(Fault::out_of_memory());
  }
  co_await swap_buffers(call, memory_of(outgoing), memory_of(*incoming));
}

class BridgeLine final : public LeaderLine {
 public:
  explicit BridgeLine(const Call& call)
      : book_(call.engine.peers().domain_of(call.bridge ? call.bridge->remote_leader : 0).book) {}

  Task swap(Call& call, const std::string& outgoing, std::string* incoming) override {
    return swap_texts(call, outgoing, incoming);
  }
  const Secret& key() const override { return book_.secret(); }

 private:
  const AddressBook& book_;
};

// With a fault, the root shares that instead, and the call fails on all ranks.
Task share_from(Team team, int root, TextHeader* header, std::string* text, Fault fault = {}) {
  Call& call = team.call;
  if (fault) *text = fault.message();
  *header = {text->size(), std::uint64_t(fault.error_class())};
  co_await bcast_in(team, memory_of(*header), root);
  if (call.failure) co_return;
  text->resize(header->size);
  co_await bcast_in(team, memory_of(*text), root);
  if (header->error_class != 0) call.fail({ErrorClass(header->error_class), [text] { return *text; }});
}

Task share_incoming(Meeting& meeting) {
  return share_from(meeting.team, meeting.leader, &meeting.header, &meeting.incoming,
                    meeting.line != nullptr ? meeting.line->fault : Fault());
}

std::vector<ProcessName> names_in(const Team& team) {
  std::vector<ProcessName> names(team.size);
  for (int rank = 0; rank < team.size; ++rank)
    names[rank] = team.call.engine.peers().name_of(team.job_rank(rank));
  return names;
}

bool are_of_job(const std::vector<ProcessName>& names, const JobName& job) {
  return std::ranges::all_of(names, [&job](const ProcessName& name) { return name.job == job; });
}

bool are_of_one_job(const std::vector<ProcessName>& own, const std::vector<ProcessName>& remote) {
  return are_of_job(own, own.front().job) && are_of_job(remote, own.front().job);
}

// Doing it twice gives the secret back.
Proof masked(Proof secret, const Team& team, const Nonce& nonce) {
  const Proof mask = domain_of(team.call.engine.peers(), team.group()).book.secret().prove(nonce);
  std::ranges::transform(secret, mask, secret.begin(), std::bit_xor());
  return secret;
}

// Ranks that differ in these would choose different algorithms, and take each other's messages for their own.
std::string customs_of(const Settings& settings) {
  return fmt::format("Plait {} with PLAIT_CHECK={:d} PLAIT_REPRODUCIBLE={:d} PLAIT_ALGORITHMS={}",
                     PLAIT_VERSION, settings.check, settings.reproducible, join(settings.algorithms, ","));
}

Introduction introduce(const Team& team) {
  Communicators& communicators = team.call.collectives.communicators();
  const AddressBook& book = team.call.job().address_book();
  Introduction own{
      .members = names_in(team),
      .customs = customs_of(team.call.job().settings()),
      .host_key = std::string(team.criteria().hosts == 1 ? book.host_key(book.host_of(book.rank())) : ""),
      .within_job = communicators.new_context(),
      .across_jobs = communicators.new_context_across_jobs()};
  fill_random(own.nonce);
  return own;
}

// The group whose first member has the lower name comes first, and has its way.
Terms settle_terms(const Meeting& meeting, const Introduction& own, const Introduction& other) {
  const bool is_first = own.members.front() < other.members.front();
  const Introduction& first = is_first ? own : other;
  const std::array nonces{first.nonce, (is_first ? other : own).nonce};
  return {.remote = other.members,
          .context = are_of_one_job(own.members, other.members) ? first.within_job : first.across_jobs,
          .spans_hosts = own.host_key.empty() || own.host_key != other.host_key,
          .nonce = own.nonce,
          .masked_secret =
              masked(meeting.line->key().prove(std::as_bytes(std::span(nonces))), meeting.team, own.nonce)};
}

Task meet_leader(Call& call, Meeting& meeting) {
  const Introduction own = introduce(meeting.team);
  meeting.outgoing = to_bytes(own);
  co_await meeting.line->swap(call, meeting.outgoing, &meeting.incoming);
  if (call.failure || meeting.line->fault) co_return;
  const auto other = Decoder(meeting.incoming).next<Introduction>();
  if (other.customs != own.customs) {
    meeting.line->fault = {
        ErrorClass::other, [&] {
          return fmt::format("the two groups must run alike, but this one runs on {}, and the other on {}",
                             own.customs, other.customs);
        }};
  }
  meeting.incoming = to_bytes(settle_terms(meeting, own, other));
}

void refuse_overlap(Call& call, std::vector<ProcessName> names) {
  std::ranges::sort(names);
  const auto twice = std::ranges::adjacent_find(names);
  if (twice == names.end()) return;
  call.fail({ErrorClass::comm, [&] {
               const JobName own_job = call.engine.peers().name_of(call.job().rank()).job;
               return fmt::format("{}{} is in both groups of the intercommunicator",
                                  title_of_process(*twice, own_job),
                                  twice->job == own_job ? " of the job" : "");
             }});
}

// Leaves the cards of the team in `outgoing`, and those of the other group in `incoming`.
Task exchange_cards(Call& call, Meeting& meeting) {
  const Team& team = meeting.team;
  const std::string card = to_bytes(meeting.domain->card());
  std::vector<Count>& starts = meeting.card_starts;
  starts.assign(team.size + 1, 0);
  starts[team.rank + 1] = std::ssize(card);
  co_await allgather_in(team, reinterpret_cast<std::byte*>(&starts[1]), Partition::even(sizeof(Count)));
  if (call.failure) co_return call.abort(call.failure);  // so that the other group does not wait
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  meeting.outgoing.resize(starts.back());
  card.copy(&meeting.outgoing[starts[team.rank]], card.size());
  co_await allgather_in(team, memory_of(meeting.outgoing).base, Partition::at(starts, 1));
  if (meeting.line != nullptr) co_await meeting.line->swap(call, meeting.outgoing, &meeting.incoming);
  call.bridge.reset();
  co_await share_incoming(meeting);
}

std::vector<std::string> cards_in(std::string_view first, std::string_view second) {
  std::vector<std::string> cards;
  for (const std::string_view text : {first, second}) {
    for (Decoder decoder(text); !decoder.is_at_end();) cards.push_back(decoder.next<std::string>());
  }
  return cards;
}

Group group_in(const Domain& domain, const std::vector<ProcessName>& names) {
  std::vector<int> peers;
  peers.reserve(names.size());
  for (const ProcessName& name : names) peers.push_back(domain.peer_of(domain.book.rank_named(name).value()));
  return Group(std::move(peers));
}

Task hold_meeting(Call& call, Meeting& meeting, CommRef* made) {
  const Team& team = meeting.team;
  if (meeting.line != nullptr) co_await meet_leader(call, meeting);
  co_await share_incoming(meeting);
  if (call.failure) co_return;
  const auto terms = Decoder(meeting.incoming).next<Terms>();
  const std::vector<ProcessName> own = names_in(team);
  const bool is_first = own.front() < terms.remote.front();
  std::vector<ProcessName> all = own;
  all.insert(is_first ? all.end() : all.begin(), terms.remote.begin(), terms.remote.end());
  refuse_overlap(call, all);
  if (call.failure) co_return;

  Domain* domain = &call.engine.peers().own_domain();
  if (!are_of_one_job(own, terms.remote)) {
    const int rank = team.rank + (is_first ? 0 : int(terms.remote.size()));
    const Secret secret(masked(terms.masked_secret, team, terms.nonce));
    meeting.domain =
        call.collectives.domain_factory->begin_domain({std::move(all), rank, secret, terms.spans_hosts});
    co_await exchange_cards(call, meeting);
    if (call.failure) co_return;
    domain = &meeting.domain->open(is_first ? cards_in(meeting.outgoing, meeting.incoming)
                                            : cards_in(meeting.incoming, meeting.outgoing));
  }
  const DomainRef use(*domain);
  const Group remote = group_in(*domain, terms.remote);
  *made = call.collectives.communicators().make(group_in(*domain, own), &remote);
  (*made)->set_context(terms.context);
}

Task join_as_team(Team team, int leader, LeaderLine* line, CommRef* made) {
  Meeting meeting(team, leader, line);
  co_await hold_meeting(team.call, meeting, made);
}

Task share_text_in(Team team, int root, std::string* text) {
  TextHeader header;
  co_await share_from(team, root, &header, text);
}

Task gather_verdicts(Team team, bool* holds) {
  std::string verdicts(team.size, char(*holds));
  co_await allgather_in(team, memory_of(verdicts).base, Partition::even(1));
  *holds = verdicts.find('\0') == std::string::npos;
}

}  // namespace

Task join_over_bridge(Team team, int leader, CommRef* made) {
  BridgeLine line(team.call);
  co_await join_as_team(team, leader, &line, made);
}

Task join_over_line(Call& call, int leader, LeaderLine* line, CommRef* made) {
  return enter_construction(call, [=, &call] { return join_as_team(team_of(call), leader, line, made); });
}

Task share_text(Call& call, int root, std::string* text) {
  return enter_construction(call, [=, &call] { return share_text_in(team_of(call), root, text); });
}

Task holds_everywhere(Call& call, bool* holds) {
  return enter_construction(call, [=, &call] { return gather_verdicts(whole_team_of(call), holds); });
}

}  // namespace plait::coll
