#include "base/error.hpp"
#include "launcher/plan/option_values.hpp"
#include "launcher/plan/options/groups.hpp"

namespace plait {
namespace {

void accept_silently(Line, Use) {}

void note_as_ignored(Line line, Use use) { note_ignored(line, use.spelling); }

void refuse(Use use, std::string_view remedy) { fail("{} is not supported; {}", use.spelling, remedy); }

constexpr Option needless_options[] = {
    {"--oversubscribe --allow-run-as-root --byslot -genvall -envall -q --quiet", "", "", accept_silently},
    {"-genvlist -envlist", "NAMES", "", accept_silently},
};

constexpr Option ignored_options[] = {
    {"-genvnone -envnone --display-allocation --enable-recovery --timestamp-output -print-all-exitcodes "
     "-disable-auto-cleanup -enable-x -disable-x -ordered-output --merge-stderr-to-stdout -check_mpi -trace",
     "", "", note_as_ignored},
    {"--prefix --rank-by -binding -membind -rmk -demux -topolib -localhost --display --output --tune "
     "-prepend-pattern",
     "VALUE", "", note_as_ignored},
    {"--pmixmca", "NAME VALUE", "", note_as_ignored},
};

// Ignoring one of these would run another job than the one that was meant.
constexpr Option refused_options[] = {
    {"--rankfile -rf", "FILE", "",
     [](Line, Use use) { refuse(use, "use --hostfile, --map-by and --bind-to"); }},
    {"--app -configfile", "FILE", "",
     [](Line, Use use) { refuse(use, "put the file's lines on the command line, with ' : ' between them"); }},
    {"--cpu-set --cpu-list", "LIST", "",
     [](Line, Use use) { refuse(use, "use taskset -c LIST mpirun ..."); }},
    {"--nolocal", "", "",
     [](Line, Use use) { refuse(use, "name the other hosts with --host or --hostfile"); }},
    {"-outfile-pattern -errfile-pattern", "PATTERN", "",
     [](Line, Use use) { refuse(use, "use --output-filename"); }},
};

}  // namespace

const OptionGroup needless_group = {"Accepted, but never needed", Fate::needless, needless_options};
const OptionGroup ignored_group = {"Ignored, with a note", Fate::ignored, ignored_options};
const OptionGroup refused_group = {"Refused, with a remedy", Fate::refused, refused_options};

}  // namespace plait
