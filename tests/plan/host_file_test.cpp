#include "launcher/plan/hosts/host_file.hpp"

#include "launcher/plan/hosts/node_list.hpp"
#include "tests/plan/planning.hpp"

namespace plait {
namespace {

using namespace std::string_view_literals;

std::string hosts_in(std::string_view text) {
  const HostList list = parse_host_file(text, "hosts");
  std::vector<std::string> words;
  for (const Host& host : list.hosts()) {
    words.push_back(fmt::format("{}{}={}{}", host.user.empty() ? "" : host.user + "@", host.name, host.slots,
                                host.most_ranks ? fmt::format("/{}", *host.most_ranks) : ""));
  }
  return join(words, " ");
}

std::string file_refusal(std::string_view text) {
  return refusal([&] { hosts_in(text); });
}

TEST(HostFile, TakesEveryFormAndAddsUpRepeats) {
  EXPECT_EQ(hosts_in("a\nb:2\n# rack 2\nc slots=3 max_slots=5 # big\nal@d\na\nb slots=1\nA:2"),
            "a=4 b=3 c=3/5 al@d=1");
  EXPECT_EQ(hosts_in("a max-slots=4\nb slots = 2 user=al\nhead slots=0"), "a=4/4 al@b=2 head=0");
  EXPECT_EQ(hosts_in("a slots=1 max_slots=2\na:3"), "a=4/5");
  EXPECT_EQ(hosts_in("n[08-10]:2\nx*3,y"), "n08=2 n09=2 n10=2 x=3 y=1");
}

TEST(HostFile, TakesAPortAndAnInterface) {
  const JobPlan job = plan("-f " + TextFile("a port=2222\nb:2 ifhn=b-ib\nb").path() + " app");
  EXPECT_EQ(job.hosts.at(0).ssh_port, 2222);
  EXPECT_EQ(job.hosts.at(1).interface, "b-ib");
  EXPECT_THAT(file_refusal("a port=1\na port=2"), HasSubstr("hosts:2: a is listed with two ports"));
}

TEST(HostFile, TakesAddresses) {
  EXPECT_EQ(hosts_in("10.0.0.1:2\n::1\n[fd00::4]:3\nal@[fd00::5]\nfe80::1%eth0 slots=2\nfd00::4"),
            "10.0.0.1=2 ::1=1 fd00::4=4 al@fd00::5=1 fe80::1%eth0=2");
}

TEST(HostFile, KeepsNamesApartThatDifferAfterTheFirstDot) {
  EXPECT_EQ(hosts_in("n1.east\nn1.west\nn1"), "n1.east=1 n1.west=1 n1=1");
}

TEST(HostFile, ReadsFilesAsEditorsSaveThem) {
  for (const char* text : {"a:2\r\nb slots=3\r\n",
                           "\xEF\xBB\xBF"
                           "a:2\nb slots=3",
                           "a:2\rb slots=3\r", "\n\n  a : 2  \n\t\nb\tSLOTS=3\t\n"}) {
    EXPECT_EQ(hosts_in(text), "a=2 b=3") << text;
  }
  EXPECT_THAT(file_refusal("\xFF\xFE"
                           "a\0\n\0"sv),
              HasSubstr("UTF-16"));
}

TEST(HostFile, NamesTheLineAndTheCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"b:x", "the slot count is 'x'"},
      {"b:0", "the slot count is '0'"},
      {"b:", "the slot count is ''"},
      {"b slots=-1", "slots is '-1'"},
      {"b slots=99999999999", "slots is '99999999999'"},
      {"b:2 slots=3", "slots is given twice"},
      {"b slots=4 max_slots=2", "max_slots=2 is less than slots=4"},
      {"b slot=2", "'slot' is not one of"},
      {"b port=70000", "port is 70000"},
      {"b ifhn=$(id)", "ifhn='$(id)' is not a host name"},
      {"b binding=user:0", "a host cannot have a binding of its own"},
      {"b 4", "'4' follows the host name"},
      {"b,4", "'4' is not a host name"},
      {"b;4", "'b;4' is not a host name"},
      {"b\xC2\xA0", "'b\\xc2\\xa0' is not a host name"},
      {"-v", "'-v' is not a host name"},
      {"$(id)", "'$(id)' is not a host name"},
      {"-l@b", "'-l' is not a user name"},
      {"@b", "there is no user name"},
      {":4", "there is no host name"},
      {"b:2:3", "'b:2:3' is not a host name"},
      {"[fd00::1", "the brackets"},
      {"bo@a", "a is listed for two users"}};
  for (const auto& [line, cause] : cases) {
    EXPECT_THAT(file_refusal(fmt::format("al@a\r\n\r\n{}\r\n", line)),
                HasSubstr(fmt::format("hosts:3: {}", cause)));
  }
}

TEST(HostFile, RefusesOneWithNothingToRunOn) {
  EXPECT_EQ(file_refusal("# nothing\n"), "hosts lists no host");
  EXPECT_EQ(file_refusal("a slots=0"), "hosts lists no slot");
  EXPECT_THAT(refusal([] { read_host_file("/no/such"); }), HasSubstr("cannot read '/no/such'"));
  EXPECT_THAT(refusal([] { read_host_file("/"); }), HasSubstr("directory"));
}

TEST(HostFile, RefusesInputPastTheLimits) {
  EXPECT_THAT(refusal([] { read_host_file("/dev/zero"); }), HasSubstr("limit of 16 MiB"));
  EXPECT_THAT(file_refusal("n[1-999999999999]"), HasSubstr("limit of 65536 hosts"));
  EXPECT_THAT(file_refusal("n[1-999][1-999][1-999]"), HasSubstr("limit of 65536 hosts"));
  EXPECT_THAT(file_refusal("n[1-65536]\nm"), HasSubstr("hosts:2: there are more than the limit of 65536"));
  EXPECT_THAT(file_refusal("a:1048576\nb"), HasSubstr("limit of 1048576 slots"));
  EXPECT_THAT(file_refusal(std::string(300, 'n')), HasSubstr("longer than a host name"));
}

TEST(NodeList, ExpandsRangesAndKeepsTheirWidth) {
  EXPECT_EQ(join(expand_node_list("c[1-2],n,gpu-[008-010,012],r[1-2]-[01-02]"), " "),
            "c1 c2 n gpu-008 gpu-009 gpu-010 gpu-012 r1-01 r1-02 r2-01 r2-02");
  EXPECT_EQ(join(expand_node_list("n[9-10].lab"), " "), "n9.lab n10.lab");
  for (const char* bad :
       {"n[", "n]", "n[]", "n[2-1]", "n[a-b]", "n[1-]", "n[[1]]", "n[0-18446744073709551615]"}) {
    EXPECT_THROW(expand_node_list(bad), Error) << bad;
  }
}

TEST(NodeList, ExpandsTaskCounts) {
  EXPECT_THAT(expand_task_counts("2(x3),1"), ElementsAre(2, 2, 2, 1));
  for (const char* bad : {"2(x)", "2(x0)", "2(3)", "(x2)", "2(x3", "x", "1(x70000)"}) {
    EXPECT_THROW(expand_task_counts(bad), Error) << bad;
  }
}

}  // namespace
}  // namespace plait
