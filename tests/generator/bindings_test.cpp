// What entries of the real table turn into. The signatures are those of the MPI standard.
#include <gmock/gmock.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "api/generator/c_binding.hpp"
#include "api/generator/call_plans.hpp"
#include "api/generator/fortran_constants.hpp"
#include "api/generator/fortran_interfaces.hpp"
#include "api/generator/fortran_wrappers.hpp"
#include "base/text.hpp"

namespace plait::generator {
namespace {

using testing::HasSubstr;
using testing::Not;

Table entry(std::string_view name) {
  static const Table whole = [] {
    std::ostringstream text;
    text << std::ifstream(API_TABLE).rdbuf();
    return parse_table(text.str(), API_TABLE);
  }();
  return {whole.at(std::ranges::find(whole, name, &Function::name) - whole.begin())};
}

// Fortran text with "; " between its statements, and without `import`.
std::string statements(const std::string& text) {
  std::string joined;
  for (const std::string& line : split(text, "\n"))
    if (line != "import") joined += line.ends_with('&') ? line.substr(0, line.size() - 1) : line + "; ";
  return joined;
}

std::string f08(std::string_view name) { return statements(f08_interfaces(entry(name))); }

std::string generic(const std::string& text, const std::string& name) {
  const std::size_t start = text.find("interface " + name + ";");
  return text.substr(start, text.find("end interface", start) - start);
}

TEST(Windows, HaveTheirCSignatures) {
  EXPECT_THAT(c_prototypes(entry("Put")),
              HasSubstr("int PMPI_Put_c(const void* origin_addr, MPI_Count origin_count, MPI_Datatype "
                        "origin_datatype, int target_rank, MPI_Aint target_disp, MPI_Count target_count, "
                        "MPI_Datatype target_datatype, MPI_Win win);"));
  EXPECT_THAT(
      c_prototypes(entry("Win_shared_query")),
      HasSubstr("int MPI_Win_shared_query_c(MPI_Win win, int rank, MPI_Aint* size, MPI_Aint* disp_unit, "
                "void* baseptr);"));
}

TEST(Windows, HaveTheirF08Interfaces) {
  EXPECT_THAT(
      f08("Win_allocate"),
      HasSubstr("subroutine MPI_Win_allocate_c_f08(size, disp_unit, info, comm, baseptr, win, ierror); "
                "integer(MPI_ADDRESS_KIND), intent(in) :: size; "
                "integer(MPI_ADDRESS_KIND), intent(in) :: disp_unit; "
                "type(MPI_Info), intent(in) :: info; type(MPI_Comm), intent(in) :: comm; "
                "type(c_ptr), intent(out) :: baseptr; type(MPI_Win), intent(out) :: win; "
                "integer, optional, intent(out) :: ierror; end subroutine"));
  EXPECT_THAT(f08("Fetch_and_op"),
              HasSubstr("type(*), dimension(..), intent(in), asynchronous, target :: origin_addr; "
                        "type(*), dimension(..), asynchronous, target :: result_addr;"));
  EXPECT_THAT(f08("Win_create"), HasSubstr("type(*), dimension(..), asynchronous, target :: base;"));
  EXPECT_THAT(f08("Win_get_name"), HasSubstr("character(len=MPI_MAX_OBJECT_NAME), intent(out) :: win_name;"));
}

TEST(Files, HaveTheirCSignatures) {
  EXPECT_EQ(c_prototype(entry("File_open")[0]),
            "int MPI_File_open(MPI_Comm comm, const char* filename, int amode, MPI_Info info, MPI_File* fh)");
  EXPECT_THAT(c_prototypes(entry("Register_datarep")),
              HasSubstr("int MPI_Register_datarep_c(const char* datarep, MPI_Datarep_conversion_function_c* "
                        "read_conversion_fn, MPI_Datarep_conversion_function_c* write_conversion_fn, "
                        "MPI_Datarep_extent_function* dtype_file_extent_fn, void* extra_state);"));
}

TEST(Files, HaveTheirF08Interfaces) {
  EXPECT_THAT(
      f08("File_iread_at"),
      HasSubstr("subroutine MPI_File_iread_at_c_f08ts(fh, offset, buf, count, datatype, request, ierror) "
                "bind(c, name='MPI_File_iread_at_c_cfi'); "
                "type(MPI_File), intent(in) :: fh; integer(MPI_OFFSET_KIND), intent(in) :: offset; "
                "type(*), dimension(..), asynchronous, target :: buf; "
                "integer(MPI_COUNT_KIND), intent(in) :: count; "
                "type(MPI_Datatype), intent(in) :: datatype; type(MPI_Request), intent(out) :: request; "));
  EXPECT_THAT(f08("File_write"), HasSubstr("type(MPI_Status) :: status;"));
  EXPECT_THAT(f08("Register_datarep"), HasSubstr("procedure(MPI_Datarep_conversion_function_c) :: read_"));
}

TEST(F08, ArraysHaveTheirLengths) {
  EXPECT_THAT(f08("Waitsome"), HasSubstr("type(MPI_Request), intent(inout) :: array_of_requests(incount); "
                                         "integer, intent(out) :: array_of_indices(*);"));
  EXPECT_THAT(f08("Group_range_incl"), HasSubstr("integer, intent(in) :: ranges(3, n);"));
  EXPECT_THAT(f08("Comm_spawn_multiple"),
              HasSubstr("character(len=*), intent(in) :: array_of_argv(count, *);"));
}

TEST(F08, OnlyAStartedCollectiveIsAsynchronous) {
  const std::string text = f08("Reduce_scatter");
  EXPECT_THAT(generic(text, "MPI_Reduce_scatter"), Not(HasSubstr("asynchronous")));
  EXPECT_THAT(generic(text, "MPI_Ireduce_scatter"), HasSubstr("asynchronous, target :: recvcounts(*);"));
}

TEST(F08, ALargeFormSharesThePlainNameIfItCan) {
  EXPECT_THAT(generic(f08("Send"), "PMPI_Send"), HasSubstr("subroutine PMPI_Send_c_f08ts("));
  EXPECT_THAT(generic(f08("Op_create"), "MPI_Op_create_c"), HasSubstr("subroutine MPI_Op_create_c_f08("));
  EXPECT_THAT(f08("Type_get_extent"), Not(HasSubstr("_c_f08")));
}

TEST(F08, APlanSaysWhatDescribesEachBuffer) {
  EXPECT_THAT(call_plan(forms_of(entry("Gatherv")).at(1)),
              HasSubstr("{.at = 3, .counts = {4, true, true}, .displacements = {5, true, true}, "
                        ".datatypes = {6, false, false}, .blocks = Blocks::peers, .users = Users::root,"));
  EXPECT_THAT(call_plan(entry("Unpack")[0]), HasSubstr("{.at = 0, .counts = {1, false, false}, .blocks"));
  EXPECT_THAT(call_plan(entry("Fetch_and_op")[0]),
              HasSubstr("{.at = 1, .datatypes = {2, false, false}, .blocks"));
  EXPECT_THAT(call_plan(entry("Get_address")[0]), HasSubstr("{.at = 0, .blocks"));
}

TEST(F08, HasTheSymbolsOfEachVendor) {
  const Function send = forms_of(entry("Send")).at(0), large = forms_of(entry("Send")).at(1);
  EXPECT_EQ(f08_symbols(large, Twin::pmpi, Interface::mpich),
            (Symbols{"pmpir_send_c_f08ts_", "pmpir_send_f08ts_large_"}));
  EXPECT_EQ(f08_symbols(send, Twin::pmpi, Interface::openmpi), Symbols{"pmpi_send_f08_"});
}

TEST(F08, LeavesOutWhatTheStandardDoes) { EXPECT_EQ(f08("Attr_get") + f08("Type_ub") + f08("Comm_c2f"), ""); }

TEST(EntryPoints, AllFormsOfACollectiveCallOneBody) {
  const std::string text = entry_points(entry("Bcast"));
  EXPECT_THAT(text,
              HasSubstr("int PMPI_Bcast(void* buffer, int count, MPI_Datatype datatype, int root, MPI_Comm "
                        "comm) { return body_of_Bcast<false>({__func__, comm}, buffer, count, datatype, "
                        "root); }"));
  EXPECT_THAT(text,
              HasSubstr("body_of_Bcast<true>({__func__, comm, coll::Form::persistent, request, info}, "));
  EXPECT_THAT(text, HasSubstr("gnu::weak, gnu::alias(\"PMPI_Ibcast_c\")]] int MPI_Ibcast_c("));
}

TEST(EntryPoints, TheListHasEveryForm) {
  EXPECT_THAT(function_list(entry("Send")),
              HasSubstr("PLAIT_MPI_FUNCTION(int, Send_c, (const void* buf, MPI_Count "));
}

TEST(EntryPoints, AnExtensionHasItsOwnPrefix) {
  const Table agree = entry("Comm_agree");
  EXPECT_THAT(c_prototypes(agree), HasSubstr("int PMPIX_Comm_agree(MPI_Comm comm, int* flag);"));
  EXPECT_THAT(entry_points(agree), HasSubstr("gnu::alias(\"PMPIX_Comm_agree\")]] int MPIX_Comm_agree("));
  EXPECT_THAT(function_list(agree),
              HasSubstr("#ifdef PLAIT_MPIX_FUNCTION\nPLAIT_MPIX_FUNCTION(int, Comm_agree"));
  EXPECT_THAT(fortran_wrappers(agree, Interface::standard),
              HasSubstr("PLAIT_ALIAS(pmpix_comm_agree_, fortran_p_comm_agree)"));
}

TEST(Fortran, AWrapperConvertsEachArgument) {
  const std::string text = fortran_wrappers(entry("File_open"), Interface::standard);
  EXPECT_THAT(text,
              HasSubstr("void fortran_file_open(MPI_Fint* comm, char* filename, int* amode, MPI_Fint* info, "
                        "MPI_Fint* fh, MPI_Fint* ierror, Length filename_length)"));
  EXPECT_THAT(text, HasSubstr("c_function(handles<kind::comm>(comm), as_string(filename, "
                              "filename_length), *amode, handles<kind::info>(info), "
                              "written_handles<kind::file>(fh))"));
  EXPECT_THAT(fortran_wrappers(entry("Init"), Interface::standard),
              HasSubstr("give_code(ierror, c_function({}, {}));"));
  EXPECT_THAT(fortran_wrappers(entry("Wtime"), Interface::standard),
              HasSubstr("double fortran_wtime() { return call_wtime(MPI_Wtime); }"));
}

TEST(Fortran, AWrapperHasEverySpelling) {
  const std::string text = fortran_wrappers(entry("Alloc_mem"), Interface::standard);
  for (const char* name : {"mpi_alloc_mem", "mpi_alloc_mem_", "mpi_alloc_mem__", "MPI_ALLOC_MEM_CPTR"})
    EXPECT_THAT(text, HasSubstr("PLAIT_ALIAS(" + std::string(name) + ", fortran_alloc_mem)"));
}

TEST(Fortran, TheModuleTakesAnyBuffer) {
  EXPECT_THAT(statements(f90_interfaces(entry("Win_attach"))),
              HasSubstr("subroutine PMPI_Win_attach(win, base, size, ierror); integer, intent(in) :: win; "
                        "!GCC$ ATTRIBUTES NO_ARG_CHECK :: base; !DEC$ ATTRIBUTES NO_ARG_CHECK :: base; "
                        "!DIR$ IGNORE_TKR base; type(*), dimension(*) :: base; "
                        "integer(MPI_ADDRESS_KIND), intent(in) :: size; integer :: ierror; end subroutine"));
}

TEST(Fortran, ConstantsComeFromTheHeader) {
  const Constants constants = constants_of(
      "#define MPI_COMM_NULL ((MPI_Comm)0x100)\n#define MPI_IN_PLACE ((void*)1)\n#define MPI_MAX_NAME 128\n"
      "#define MPI_SAME MPI_COMM_NULL\nenum {\n  MPI_ROOT = -4, MPI_T_ERR = 1, MPI_F_TAG = 1\n};\n");
  EXPECT_THAT(f08_constants(constants), HasSubstr("type(MPI_Comm), parameter :: MPI_SAME = MPI_Comm(256)"));
  EXPECT_EQ(statements(f90_constants(constants)),
            "integer MPI_COMM_NULL; parameter (MPI_COMM_NULL=256); integer MPI_MAX_NAME; "
            "parameter (MPI_MAX_NAME=127); integer MPI_SAME; parameter (MPI_SAME=256); "
            "integer MPI_ROOT; parameter (MPI_ROOT=-4); integer MPI_TAG; parameter (MPI_TAG=2); ");
  EXPECT_ANY_THROW(f90_constants({{std::string(60, 'A'), 1}}));
}

}  // namespace
}  // namespace plait::generator
