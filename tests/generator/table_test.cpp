#include "api/generator/table.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"

namespace plait::generator {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

Function only_entry(const std::string& text) { return parse_table("[Chapter]\n" + text, "table").at(0); }

std::vector<std::string> form_names(const std::string& text) {
  std::vector<std::string> names;
  for (const Function& form : forms_of(only_entry(text))) names.push_back(form.name);
  return names;
}

std::string complaint_about(const std::string& text) {
  try {
    parse_table(text, "table");
  } catch (const Error& error) {
    return error.what();
  }
  return "none";
}

TEST(Table, AnArgumentHasDirectionKindNameAndLength) {
  const Function entry = only_entry("F(comm, in int n,  # a comment\n  inout async request all[n])");
  ASSERT_EQ(entry.arguments.size(), 3U);
  EXPECT_EQ(entry.arguments[0].name, "comm");
  EXPECT_EQ(entry.arguments[0].direction, Direction::in);
  const Argument& last = entry.arguments[2];
  EXPECT_EQ(last.name, "all");
  EXPECT_EQ(last.kind->name, "request");
  EXPECT_EQ(last.direction, Direction::inout);
  EXPECT_EQ(last.length, "n");
  EXPECT_TRUE(last.is_asynchronous);
}

TEST(Table, AChaptersTraitsHoldUntilTheNext) {
  const Table table = parse_table("[A] extension\nF() c_only\nG()\n[B]\nH()", "table");
  EXPECT_TRUE(table.at(0).traits.extension && table.at(0).traits.c_only);
  EXPECT_TRUE(table.at(1).traits.extension && !table.at(1).traits.c_only);
  EXPECT_FALSE(table.at(2).traits.extension);
}

TEST(Table, AnEntryStandsForItsForms) {
  EXPECT_THAT(form_names("Wait(int n)"), ElementsAre("Wait"));
  EXPECT_THAT(form_names("Send(count)"), ElementsAre("Send", "Send_c"));
  EXPECT_THAT(form_names("Barrier(comm) collective"), ElementsAre("Barrier", "Ibarrier", "Barrier_init"));
  EXPECT_THAT(form_names("Scan(count, comm) collective"),
              ElementsAre("Scan", "Scan_c", "Iscan", "Iscan_c", "Scan_init", "Scan_init_c"));
}

TEST(Table, ABadEntryIsRefusedWithItsLine) {
  const std::pair<const char*, const char*> cases[] = {
      {"F(datatpye t)", "did you mean 'datatype'?"},
      {"F(int a", "with every bracket closed"},
      {"F(int a[n)", "with every bracket closed"},
      {"F int a)", "expected NAME(ARGUMENT, ...)"},
      {"F G()", "'F G' is not a name"},
      {"F(int* a)", "'int*' is no kind"},
      {"F(int *a)", "'*a' is not a name"},
      {"F(int a,)", "'' is not an argument"},
      {"F(async out buffer b)", "is not an argument"},
      {"F(int a[])", "must end with a length"},
      {"F(int a, int a)", "two arguments are named a"},
      {"F(int a[n])", "names 'n', which is no argument"},
      {"F(comm, datatype t[peers(comm, buf)])", "names 'buf', which is no argument"},
      {"F(int n, status s[n])", "s cannot have a length"},
      {"F(int n, buffer b[n])", "'n' says nothing about a buffer"},
      {"F(datatype t[*])", "t needs a known length"},
      {"F(out string s)", "the string s needs a length"},
      {"F(out attribute a)", "needs a keyval and a logical"},
      {"F(comm, int root) collective", "must be comm"},
      {"F() colective", "'colective' is no trait"},
      {"F() -> dobule", "did you mean 'double'?"},
      {"Send_c(int n)", "Send_c is in the table already"},
      {"[Open", "no closing bracket"}};
  for (const auto& [entry, complaint] : cases) {
    const std::string said = complaint_about("# comment\n[A]\nSend(count,\n  comm)\n\n" + std::string(entry));
    EXPECT_THAT(said, StartsWith("table:6: ")) << entry;
    EXPECT_THAT(said, HasSubstr(complaint)) << entry;
  }
  EXPECT_EQ(complaint_about("F()"), "table:1: F stands before the first [chapter]");
}

}  // namespace
}  // namespace plait::generator
