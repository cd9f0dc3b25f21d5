#include <set>

#include "base/foreign_transports.hpp"
#include "launcher/plan/option_reader.hpp"
#include "launcher/plan/suggestion.hpp"
#include "tests/plan/planning.hpp"

namespace plait {
namespace {

template <class Visit>
void for_each_spelling(Visit visit) {
  for (const OptionGroup& group : option_groups()) {
    for (const Option& option : group.options) {
      for (const std::string& spelling : split(option.spellings, " ")) visit(group.fate, option, spelling);
    }
  }
}

TEST(OptionTable, HasEachSpellingOnce) {
  std::set<std::string, std::less<>> seen;
  for_each_spelling([&](Fate, const Option& option, const std::string& spelling) {
    EXPECT_TRUE(seen.emplace(without_dashes(spelling)).second) << spelling;
    EXPECT_FALSE(option.help.empty()) << spelling;
  });
}

TEST(OptionTable, HasEachVariableOnce) {
  std::set<std::string> seen;
  const auto add = [&](const auto& rows) {
    for (const auto& row : rows) {
      for (const std::string& name : full_variable_names(row.names))
        EXPECT_TRUE(seen.insert(name).second) << name;
    }
  };
  for (const OptionGroup& group : option_groups()) add(group.variables);
  add(foreign_transport_variables());
  add(foreign_setting_variables());
  add(quiet_foreign_variables());
}

TEST(OptionTable, HasEveryHonouredOptionInTheHelp) {
  const std::string help = invoke_mpirun("--help").text;
  for_each_spelling([&](Fate fate, const Option&, const std::string& spelling) {
    if (fate == Fate::honoured) {
      EXPECT_THAT(help, HasSubstr(spelling));
    }
  });
}

TEST(OptionTable, GivesPlainRowsTheirGroupsFate) {
  for_each_spelling([](Fate fate, const Option& option, const std::string& spelling) {
    if (option.apply != nullptr) return;
    std::string command = spelling;
    for (const std::string& value : split(option.values, " "))
      command += value.starts_with('[') ? "" : " value";
    command += " -n 1 app";
    if (fate == Fate::refused) {
      EXPECT_EQ(plan_refusal(command), fmt::format("{} is not supported. {}", spelling, option.help));
      return;
    }
    const Invocation invocation = invoke_mpirun(command);
    EXPECT_THAT(invocation.job.value().programs.at(0).arguments, ElementsAre("app")) << command;
    EXPECT_EQ(invocation.warnings.size(), fate == Fate::ignored ? 1 : 0) << command;
  });
}

TEST(OptionTable, LetsNoVariableStopAJobOrGetTwoNotes) {
  for (const OptionGroup& group : option_groups()) {
    for (const LaunchVariable& row : group.variables) {
      for (const std::string& name : full_variable_names(row.names)) {
        const Invocation invocation = invoke_mpirun("-n 1 -H a app", {{name, "/no/such thing"}});
        const auto notes = std::ranges::count_if(invocation.warnings, [&](const std::string& note) {
          return note.starts_with(name + " has no meaning");
        });
        if (row.apply == nullptr) {
          EXPECT_EQ(notes, group.fate == Fate::ignored || group.fate == Fate::refused ? 1 : 0) << name;
        }
        EXPECT_LE(invocation.warnings.size(), 1) << name;
      }
    }
  }
}

TEST(Suggestions, MendSlipsOfTyping) {
  const std::pair<const char*, const char*> cases[] = {{"--hostfiel", "--hostfile"},
                                                       {"--host_file", "--hostfile"},
                                                       {"-PPN", "-ppn"},
                                                       {"--tag_output", "--tag-output"},
                                                       {"--oversubscibe", "--oversubscribe"},
                                                       {"--no-oversubscribe", "--nooversubscribe"},
                                                       {"--report-binding", "--report-bindings"}};
  for (const auto& [given, meant] : cases) EXPECT_EQ(mistyped_option(given), meant);
}

TEST(Suggestions, NeverGuessAmongDifferentOptions) {
  for (const char* given :
       {"-X", "-z", "-nn", "--nodes", "--cpus", "-genvnot", "--nprefix", "--noversubscribe", "-xenvall",
        "--gtoolfil", "--ILP64", "--ntasks", "--no-tag-output", "--outdir"}) {
    EXPECT_EQ(mistyped_option(given), std::nullopt) << given;
  }
  EXPECT_THAT(plan_refusal("--ntasks 4 app"), HasSubstr("docs/migrating.md"));
}

}  // namespace
}  // namespace plait
