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

// From the option tables of Open MPI 4.1, PRRTE 3.0, Hydra, Intel MPI 2021 and PALS.
TEST(OptionTable, HasEveryOptionOfTheOtherLaunchers) {
  constexpr std::string_view names =
      "H N V add-host add-hostfile allow-run-as-root am amca app app-pmix-prefix aps arch bind-to "
      "bind-to-core bind-to-socket binding bindto bootstrap bootstrap-exec bootstrap-exec-args branch-count "
      "bycore bynode byslot c cartofile cf check check-mpi configfile continuous cpu-bind cpu-list cpu-set "
      "cpus-per-proc cpus-per-rank crdebug d dac debug debug-daemons debug-daemons-file debug-devel "
      "debugger default-hostfile demux depth disable-auto-cleanup disable-hostname-propagation "
      "disable-recovery disable-x display display-allocation display-comm display-comm-finalize "
      "display-devel-allocation display-devel-map display-diffable-map display-map display-topo "
      "do-not-launch do-not-resolve dvm enable-auto-cleanup enable-hostname-propagation "
      "enable-instant-on-support enable-recovery enable-x env envall envexcl envlist envnone errfile "
      "errfile-pattern exclusive f file forward-signals fwd-environment fwd-mpirun-port g gdb-args gdb-ia "
      "gdba genv genvall genvexcl genvlist genvnone get-stack-traces gmca gomca gpath gpu-subdevs-per-proc "
      "gpu-support gpus-per-proc grr gtool gtoolfile gwdir h help hetero-nodes hnp host hostfile hostlist "
      "hosts hosts-group hybrid-hosts idb iface ilp64 index-argv-by-rank info initial-errhandler keepalive "
      "l label launch-agent launcher launcher-exec leave-session-attached localhost machine machinefile "
      "machinelist machines map-by mapby max-restarts max-vm-size mca mem-bind membind memory-alloc-kinds "
      "merge-stderr-to-stdout mps n nameserver no-aggregate-help no-app-prefix no-label no-transfer noconf "
      "nolocal nooversubscribe noprefix novm np npernode npersocket omca ompi-server order-nodes "
      "ordered-output outfile outfile-pattern output output-directory output-filename output-from "
      "output-proctable oversubscribe parsable parseable path pernode personality pmi pmi-aggregate "
      "pmi-connect pmi-noaggregate pmi-port pmi_args pmix-prefix pmixmca ppn ppr prefix prefork "
      "preload-binary preload-files prepend-pattern prepend-rank prepend-timestamp print-all-exitcodes "
      "print-rank-map procinfo-file profile prot prtemca pset q quiet r rank-by rankby rankfile rankmap "
      "report-bindings report-child-jobs-separately report-events report-pid report-state-on-timeout "
      "report-uri rf rlimits rmk rr rsh rtos s set-cwd-to-session-dir set-sid shared show-progress "
      "silent-abort skip-launch-node soft spawn-timeout sstartup sstore-load stdin stop-in-app stop-in-init "
      "stop-on-exec stream-buffering system-server tag-output timeout timestamp-output tmpdir topolib trace "
      "trace-collectives trace-imbalance trace-pt2pt transfer tree-width tune tv tva umask use-app-topology "
      "use-hwthread-cpus use-regexp usize v v6 verbose version wd wdir with-ft x xml xml-file xterm ";
  std::set<std::string, std::less<>> known;
  for_each_spelling(
      [&](Fate, const Option&, const std::string& spelling) { known.emplace(without_dashes(spelling)); });
  for (const std::string& name : split(names, " ")) EXPECT_TRUE(known.contains(name)) << name;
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
