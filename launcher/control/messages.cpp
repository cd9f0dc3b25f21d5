#include "launcher/control/messages.hpp"

#include "base/codec.hpp"

namespace plait {

// The members of each struct that cannot travel as raw bytes.
static auto members(Program& m) {
  return std::tie(m.arguments, m.variables, m.directory, m.search_path, m.hidden_variables);
}
static auto members(HostPlan& m) {
  return std::tie(m.name, m.user, m.ssh_port, m.interface, m.is_local, m.ranks, m.pinned, m.node_name,
                  m.node_file_line, m.het_group, m.gpus, m.gpus_are_devices, m.threads, m.own_variables);
}
static auto members(BindingRequest& m) {
  return std::tie(m.bind_to, m.map_by, m.rank_by, m.ranks_per_part, m.parts_per_turn, m.parts_per_rank,
                  m.cores_per_rank, m.threads_per_rank, m.threads_are_cores, m.in_kernel_order,
                  m.spreads_pairs, m.shares_equally, m.allowed, m.excluded, m.takes_allowed_in_order,
                  m.pinned, m.gpus_per_rank, m.report);
}
static auto members(JobFacts& m) {
  return std::tie(m.name, m.programs, m.environment, m.directory, m.process_mapping, m.size, m.slots,
                  m.stdin_rank, m.binding, m.abi, m.file_mask, m.slots_are_cores, m.launcher_id, m.number,
                  m.parent_port, m.tolerates_faults);
}
static auto members(RemoteStart& m) { return std::tie(m.hosts, m.command); }
static auto members(RankCard& m) { return std::tie(m.rank, m.bytes); }
static auto members(RankImage& m) { return std::tie(m.rank, m.process, m.executable); }

namespace message {
static auto members(Facts& m) { return std::tie(m.job); }
static auto members(Setup& m) { return std::tie(m.host, m.branches); }
static auto members(Input& m) { return std::tie(m.bytes); }
static auto members(BarrierEnded& m) { return std::tie(m.card_table, m.published); }
static auto members(Note& m) { return std::tie(m.text); }
static auto members(Warning& m) { return std::tie(m.topic, m.text, m.is_said_once); }
static auto members(Running& m) { return std::tie(m.ranks); }
static auto members(BranchEnded& m) { return std::tie(m.branch); }
static auto members(Output& m) { return std::tie(m.rank, m.stream, m.bytes, m.process); }
static auto members(BarrierFilled& m) { return std::tie(m.cards, m.published); }
static auto members(ReportWanted& m) { return std::tie(m.rank, m.reason); }
static auto members(ReportAnswer& m) { return std::tie(m.rank, m.report); }
static auto members(StackAnswer& m) { return std::tie(m.rank, m.stacks); }
static auto members(Crashed& m) { return std::tie(m.rank, m.crash, m.stack); }
static auto members(ProfileSoFar& m) { return std::tie(m.rank, m.occasion, m.profile); }
static auto members(Failure& m) {
  return std::tie(m.status, m.text, m.ends_job, m.is_exit_outside_mpi, m.is_death);
}
static auto members(SpawnAnswer& m) { return std::tie(m.line, m.news); }
static auto members(Deaths& m) { return std::tie(m.deaths); }
static auto members(Died& m) { return std::tie(m.rank, m.status, m.cause); }
static auto members(SpawnWanted& m) { return std::tie(m.line, m.call); }
static auto members(LeftBehind& m) { return std::tie(m.names); }
}  // namespace message

template <std::size_t candidate = 0>
static Message message_of_kind(Decoder& decoder, std::size_t kind) {
  if constexpr (candidate == std::variant_size_v<Message>) {
    fail("a control message is of the unknown kind {}", kind);
  } else {
    if (kind != candidate) return message_of_kind<candidate + 1>(decoder, kind);
    return decoder.next<std::variant_alternative_t<candidate, Message>>();
  }
}

void encode(const Message& message, int job, std::string& bytes) {
  Encoder encoder(bytes);
  encoder.put(job);
  encoder.put(static_cast<std::uint8_t>(message.index()));
  std::visit([&](const auto& body) { encoder.put(body); }, message);
}

Envelope decode(std::string_view bytes) {
  Decoder decoder(bytes);
  const int job = decoder.next<int>();
  return {message_of_kind(decoder, decoder.next<std::uint8_t>()), job};
}

}  // namespace plait
