#include "base/error.hpp"
#include "base/foreign_settings.hpp"
#include "launcher/plan/options/output_values.hpp"
#include "launcher/plan/wording.hpp"

namespace plait {
namespace {

void tag_with(Line line, const StreamPatterns& patterns) {
  line.job.output.tag = OutputTag::pattern;
  line.job.output.tag_patterns = patterns;
}

void prepend_pattern(Line line, Use use) {
  const std::string pattern = from_hydra_pattern(line, use);
  tag_with(line, {pattern, pattern});
}

template <std::size_t stream>
void redirect(Line line, Use use) {
  line.job.output.files[stream] = from_hydra_pattern(line, use);
  line.job.output.files_only = true;
}

// The variables for one stream come before the one for both, and an option wins over all three.
void offer_prefix(Line line, std::size_t stream, const std::string& pattern) {
  OutputRequest& output = line.job.output;
  if (output.tag == OutputTag::none) tag_with(line, {});
  if (output.tag_patterns[stream].empty()) output.tag_patterns[stream] = pattern;
}

constexpr Option output_options[] = {
    {"--stdin -s", "RANKS",
     "Send standard input to a rank, to a list such as 0,2-4, to all, or to none. By default: 0.",
     set_stdin_ranks},
    {"--tag-output", "", "Start each line of output with [1,RANK]<stdout>: or [1,RANK]<stderr>:.",
     [](Line line, Use) { line.job.output.tag = OutputTag::open_mpi; }},
    {"-l -prepend-rank", "", "Start each line of output with [RANK].",
     [](Line line, Use) { line.job.output.tag = OutputTag::hydra; }},
    {"--label", "", "Start each line of output with HOST RANK:.",
     [](Line line, Use) {
       tag_with(line, {"{host} {rank}: ", "{host} {rank}: "});
     }},
    {"-prepend-pattern", "PATTERN",
     "Start each line of output with PATTERN, where %r is the rank, %h its host, %p the host's number, and "
     "%t the seconds since the start.",
     prepend_pattern},
    {"--timestamp-output", "", "Start each line of output with the date and time, as Open MPI writes them.",
     [](Line line, Use) { line.job.output.timestamp = Timestamp::open_mpi; }},
    {"-prepend-timestamp", "", "Start each line of output with the date and time, as Intel MPI writes them.",
     [](Line line, Use) { line.job.output.timestamp = Timestamp::intel; }},
    {"--merge-stderr-to-stdout", "", "Send the ranks' standard error where their standard output goes.",
     [](Line line, Use) { line.job.output.merges_stderr = true; }},
    {"--output-filename", "FOLDER",
     "Copy each rank's output to FOLDER/1/rank.RANK/stdout and stderr. FOLDER:nocopy keeps it off the "
     "screen, and FOLDER:nojobid leaves out the 1.",
     set_output_filename},
    {"--output-directory", "FOLDER", "The same as --output dir=FOLDER.", set_output_directory},
    {"--output", "LIST",
     "Any of tag, tag-detailed, tag-fullname, rank, timestamp, merge, dir=FOLDER and file=NAME, with commas "
     "between them. Add :nocopy to keep what goes to files off the screen, :raw to show unfinished lines at "
     "once, or :pattern for %r and %h in NAME.",
     apply_output_directives},
    {"-outfile-pattern -outfile", "PATTERN",
     "Write standard output to files, and not to the screen. PATTERN is as for -prepend-pattern.",
     redirect<0>},
    {"-errfile-pattern -errfile", "PATTERN", "The same for standard error.", redirect<1>},
    {"-print-all-exitcodes", "", "List every rank's exit status at the end.",
     [](Line line, Use) { line.job.output.lists_statuses = true; }},
    {"--no-abort-on-failure", "",
     "When a rank outside MPI exits with a status other than 0, let the others run on. The job gets that "
     "status.",
     [](Line line, Use) { line.job.output.on_bad_status = OnBadStatus::run_on_and_fail; }},
    {"--abort-on-failure", "",
     "End the job when a rank exits with a status other than 0. This is the default.",
     [](Line line, Use) { line.job.output.on_bad_status = OnBadStatus::end_job; }},
    {"--runtime-options --rtos", "LIST",
     "With error-nonzero-status=false, a rank outside MPI may exit with any status: the others run on, and "
     "the job succeeds. The list may also hold timeout=SECONDS and donotlaunch. The rest is ignored, with a "
     "note.",
     apply_runtime_options},
};

constexpr LaunchVariable output_variables[] = {
    {"orte_tag_output", "1: as --tag-output.",
     [](Line line, Use use) {
       OutputTag& tag = line.job.output.tag;
       if (is_on(use) && tag == OutputTag::none) tag = OutputTag::open_mpi;
     }},
    {"orte_timestamp_output", "1: as --timestamp-output.",
     [](Line line, Use use) {
       Timestamp& timestamp = line.job.output.timestamp;
       if (is_on(use) && timestamp == Timestamp::none) timestamp = Timestamp::open_mpi;
     }},
    {"MPIEXEC_PREFIX_STDOUT", "Starts each line of standard output; %d is the rank.",
     [](Line line, Use use) { offer_prefix(line, 0, from_mpich_prefix(line, use)); }},
    {"MPIEXEC_PREFIX_STDERR", "The same for standard error.",
     [](Line line, Use use) { offer_prefix(line, 1, from_mpich_prefix(line, use)); }},
    {"MPIEXEC_PREFIX_DEFAULT", "Any value: each line of output starts with RANK> or RANK(err)>.",
     [](Line line, Use) {
       offer_prefix(line, 0, "{rank}>");
       offer_prefix(line, 1, "{rank}(err)>");
     }},
    {"orte_abort_on_non_zero_status prte_abort_on_non_zero_status state_base_error_non_zero_exit",
     "0: as --runtime-options error-nonzero-status=false.",
     [](Line line, Use use) {
       auto& choice = line.job.output.on_bad_status;
       if (!is_on(use) && !choice) choice = OnBadStatus::run_on_and_succeed;
     }},
};

}  // namespace

const OptionGroup output_group = {"Input, output and exit status", Fate::honoured, output_options,
                                  output_variables};

}  // namespace plait
