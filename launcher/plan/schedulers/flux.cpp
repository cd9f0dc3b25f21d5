#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "launcher/plan/hosts/node_list.hpp"
#include "launcher/plan/schedulers/scheduler.hpp"

namespace plait {
namespace {

// `flux batch` and `flux alloc` make an instance of the user's own. In a task of `flux run`, which has
// FLUX_JOB_ID, the instance is the enclosing one, and its other hosts are not the job's.
bool is_in_flux_instance(const Environment& environment) {
  return is_set(environment, "FLUX_URI") && !is_set(environment, "FLUX_JOB_ID");
}

// `0-2,5`, perhaps in brackets, gives 0, 1, 2 and 5.
std::vector<std::string> expand_id_set(const std::string& ids) {
  return ids.empty() ? std::vector<std::string>()
                     : expand_node_list(ids.starts_with('[') ? ids : '[' + ids + ']');
}

struct Broker {
  int rank = 0;
  int cores = 0;
  std::vector<std::string> gpus;
};

// From a resource set, as Flux's RFC 20 defines it. The brokers' ranks rise along its list of nodes.
Grant grant_of_resource_set(const nlohmann::json& execution, const Environment& environment) {
  std::map<int, Broker> brokers;
  // Flux hides the GPUs of a job that has none in this way.
  bool deals_gpus = value_of(environment, "CUDA_VISIBLE_DEVICES") == "-1";
  for (const nlohmann::json& entry : execution.at("R_lite")) {
    const nlohmann::json& children = entry.at("children");
    Broker broker{.cores = static_cast<int>(expand_id_set(children.value("core", "")).size()),
                  .gpus = expand_id_set(children.value("gpu", ""))};
    deals_gpus |= !broker.gpus.empty();
    for (const std::string& rank : expand_id_set(entry.at("rank"))) {
      broker.rank = parse_number<int>(rank).value_or(0);
      brokers[broker.rank] = broker;
    }
  }
  const auto names = expand_node_list(join(execution.at("nodelist").get<std::vector<std::string>>(), ","));
  if (names.size() != brokers.size()) fail("it names {} hosts for {} brokers", names.size(), brokers.size());

  Grant grant{.own_variables = {"FLUX_URI"}};
  auto name = names.begin();
  for (const auto& [rank, broker] : brokers) {
    grant.hosts.add({.name = *name, .slots = broker.cores});
    grant.nodes.push_back(
        {.name = *name, .index = rank, .gpus = deals_gpus ? std::optional(broker.gpus) : std::nullopt});
    ++name;
  }
  if (grant.hosts.slots() == 0) fail("it has no core");
  return grant;
}

// Only an instance's owner may read this key, so a guest does not take the whole cluster for a grant.
Grant read_flux_grant(const Environment& environment, const Machine& machine) {
  return from_variable(environment, "FLUX_URI", [&](const std::string&) {
    const auto text = machine.output_of({"flux", "kvs", "get", "resource.R"}, std::chrono::seconds(10));
    if (!text) fail("`flux kvs get resource.R` has failed");
    try {
      return grant_of_resource_set(nlohmann::json::parse(*text).at("execution"), environment);
    } catch (const nlohmann::json::exception& error) {
      fail("its resource set cannot be read: {}", error.what());
    }
  });
}

std::string flux_obstacle(const Environment&, const Machine&, Notes&) { return ""; }

// Unlike `flux run`, this takes no cores from the instance, so several jobs can run side by side.
std::vector<std::string> flux_shell(const HostPlan& host, const Environment&, const Machine&) {
  return {"flux", "exec", fmt::format("--rank={}", host.node_file_line), "--dir=/"};
}

}  // namespace

const Scheduler flux_scheduler = {.name = "Flux",
                                  .launcher = LauncherKind::flux,
                                  .is_announced = is_in_flux_instance,
                                  .read_grant = read_flux_grant,
                                  .obstacle = flux_obstacle,
                                  .remote_shell = flux_shell,
                                  .manners = {.counts_hosts = true},
                                  .is_nested = true};

}  // namespace plait
