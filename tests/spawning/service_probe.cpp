// A rank that uses mpirun's services with no MPI above them. Each argument is a step, or RANK@step for one
// rank.
//
//   init, barrier, finalize        as the library does them
//   say:TEXT, where, universe      print a line
//   touch:FILE, await:FILE, pause  order the ranks' steps
//   exit:STATUS, abort:CODE, die, last_words:TEXT
//   watch, death                   watch for deaths; wait for the next and print it
//   spawn:COUNT [KEY=VALUE]... PROGRAM [ARGUMENT]... [and:COUNT ...] end
//   times:COUNT, threads:COUNT     for the next spawn: repeat it; make it in several threads at once
//   hold                           the next spawn's line stays open for a second piece of news

#include <fmt/format.h>
#include <poll.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

#include "base/error.hpp"
#include "base/text.hpp"
#include "runtime/bootstrap/pmi_connection.hpp"
#include "runtime/launcher_service.hpp"

namespace plait {
namespace {

template <class News>
News await_news(NewsLine<News>& line) {
  for (pollfd readable{.fd = line.descriptor(), .events = POLLIN};; poll(&readable, 1, -1)) {
    if (auto news = line.next()) return *news;
  }
}

class ServiceProbe {
 public:
  explicit ServiceProbe(std::span<char*> words) : words_(words) {}

  void run() {
    while (!words_.empty()) {
      std::string word = next_word();
      const std::size_t at = word.find('@');
      const bool is_mine = at == word.npos || word.substr(0, at) == variable("PMI_RANK");
      word.erase(0, at + 1);
      const std::string name = word.substr(0, word.find(':'));
      const std::string value = word.substr(std::min(word.size(), name.size() + 1));
      const SpawnRequest request = name == "spawn" ? read_request(std::stoi(value)) : SpawnRequest();
      if (is_mine) name == "spawn" ? spawn(request) : step(name, value);
    }
  }

 private:
  std::string next_word() { return std::exchange(words_, words_.subspan(1)).front(); }
  std::string variable(const char* name) const {
    return environment_.contains(name) ? environment_.at(name) : "0";
  }

  void say(std::string_view text) const {
    write_all(STDOUT_FILENO,
              fmt::format("{}.{} {}\n", variable("PLAIT_JOB_NUMBER"), variable("PMI_RANK"), text));
  }

  SpawnRequest read_request(int count) {
    SpawnRequest request{.programs = {{.most_ranks = count}}, .parent_port = "a port"};
    for (int depth = 1;;) {
      const std::string word = next_word();
      depth += word.find("spawn:") != word.npos ? 1 : word == "end" ? -1 : 0;
      SpawnedProgram& program = request.programs.back();
      const std::size_t equals = word.find('=');
      if (depth == 0) return request;
      if (depth == 1 && word.starts_with("and:")) {
        request.programs.push_back({.most_ranks = std::stoi(word.substr(4))});
      } else if (program.arguments.empty() && equals != word.npos) {
        program.info[word.substr(0, equals)] = word.substr(equals + 1);
      } else {
        program.arguments.push_back(word);
      }
    }
  }

  void spawn_once(const SpawnRequest& request) {
    const auto line = service_->spawn(request);
    SpawnNews news = await_news(*line);
    if (holds_line_) news = await_news(*line);
    say(news.failure.empty() ? fmt::format("started {}", fmt::join(news.ranks_started, " "))
                             : "failure: " + news.failure);
  }

  void spawn(const SpawnRequest& request) {
    std::vector<std::thread> threads(std::exchange(threads_, 1));
    for (std::thread& thread : threads) {
      thread = std::thread([&] {
        for (int round = 0; round < times_; ++round) spawn_once(request);
      });
    }
    for (std::thread& thread : threads) thread.join();
    times_ = 1;
    holds_line_ = false;
  }

  void step(const std::string& name, const std::string& value) {
    const std::map<std::string, std::function<void()>> steps = {
        {"init", [&] { init(); }},
        {"barrier", [&] { pmi_->ask("cmd=barrier_in", "barrier_out"); }},
        {"finalize", [&] { finalize(); }},
        {"say", [&] { say(value); }},
        {"where", [&] { where(); }},
        {"universe", [&] { say(fmt::format("universe {}", service_->universe_size(1))); }},
        {"touch", [&] { std::ofstream(value).flush(); }},
        {"await",
         [&] {
           while (!std::filesystem::exists(value)) poll(nullptr, 0, 2);
         }},
        {"pause", [] { pause(); }},
        {"exit", [&] { std::exit(std::stoi(value)); }},
        {"abort", [&] { pmi_->send("cmd=abort exitcode=" + value); }},
        {"die", [] { raise(SIGKILL); }},
        {"last_words", [&] { service_->end_this_rank(value); }},
        {"watch", [&] { deaths_ = service_->watch_deaths(); }},
        {"death", [&] { tell_death(await_news(*deaths_)); }},
        {"times", [&] { times_ = std::stoi(value); }},
        {"threads", [&] { threads_ = std::stoi(value); }},
        {"hold", [&] { holds_line_ = true; }}};
    steps.at(name)();
  }

  void init() {
    pmi_.emplace(environment_);
    pmi_->ask("cmd=init pmi_version=1 pmi_subversion=1", "response_to_init");
    pmi_->ask("cmd=plait_exchange card=00", "plait_cards");
  }

  void finalize() {
    if (pmi_) pmi_->ask("cmd=finalize", "finalize_ack");
    service_.reset();
  }

  void where() {
    say(fmt::format("of {} on {} in {} runs program {} for '{}'", pmi_->size(), host_name(),
                    std::filesystem::current_path().filename().string(),
                    pmi_->ask("cmd=get_appnum", "appnum").text("appnum"), service_->parent_port()));
  }

  void tell_death(const Death& death) {
    const bool is_ours = death.process.job.launcher == service_->job_name()->launcher;
    say(fmt::format("hears of {}.{}: {}", death.process.job.number, is_ours ? death.process.rank : -1,
                    death.cause));
  }

  std::span<char*> words_;
  const Environment environment_ = current_environment();
  std::optional<LauncherService> service_{std::in_place, environment_, environment_.contains("PMI_FD")};
  std::optional<PmiConnection> pmi_;
  std::unique_ptr<NewsLine<Death>> deaths_;
  int times_ = 1;
  int threads_ = 1;
  bool holds_line_ = false;
};

}  // namespace
}  // namespace plait

int main(int argc, char** argv) { plait::ServiceProbe({argv + 1, argv + argc}).run(); }
