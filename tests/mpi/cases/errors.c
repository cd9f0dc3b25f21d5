// Error classes, messages and handlers.
#include "cases.h"

static void choose_for_all(MPI_Errhandler handler) {
  MPI_Comm_set_errhandler(world, handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
}

static const char* text_of(int code) {
  char* text = scratch(MPI_MAX_ERROR_STRING);
  int length = 0;
  MPI_Error_string(code, text, &length);
  return text;
}

CASE(bad_arguments_of_a_message_have_their_class) {
  int data = 0;
  MPI_Datatype uncommitted;
  choose_for_all(MPI_ERRORS_RETURN);
  MPI_Type_vector(2, 1, 2, MPI_INT, &uncommitted);
  CHECK_CLASS(MPI_Send(&data, -1, MPI_INT, 0, 0, world), MPI_ERR_COUNT);
  CHECK_CLASS(MPI_Send(NULL, 1, MPI_INT, 0, 0, world), MPI_ERR_BUFFER);
  CHECK_CLASS(MPI_Send(&data, 1, MPI_DATATYPE_NULL, 0, 0, world), MPI_ERR_TYPE);
  CHECK_CLASS(MPI_Send(&data, 1, uncommitted, 0, 0, world), MPI_ERR_TYPE);
  CHECK_CLASS(MPI_Send(&data, 1, MPI_INT, size, 0, world), MPI_ERR_RANK);
  CHECK_CLASS(MPI_Send(&data, 1, MPI_INT, 0, MPI_ANY_TAG, world), MPI_ERR_TAG);
  CHECK_CLASS(MPI_Send(&data, 1, MPI_INT, 0, 0, MPI_COMM_NULL), MPI_ERR_COMM);
  CHECK_CLASS(MPI_Recv(&data, 1, MPI_INT, size, 0, world, MPI_STATUS_IGNORE), MPI_ERR_RANK);
  CHECK_CLASS(MPI_Bsend(blanks(large), large, MPI_INT, 0, 0, world), MPI_ERR_BUFFER);
  MPI_Type_free(&uncommitted);
  choose_for_all(MPI_ERRORS_ARE_FATAL);
}

CASE(other_bad_arguments_have_their_class) {
  int number = 0;
  double in = 0, out = 0;
  MPI_Comm predefined = MPI_COMM_WORLD;
  MPI_Info info;
  choose_for_all(MPI_ERRORS_RETURN);
  CHECK_CLASS(MPI_Bcast(&number, 1, MPI_INT, size, world), MPI_ERR_ROOT);
  CHECK_CLASS(MPI_Allreduce(&in, &out, 1, MPI_DOUBLE, MPI_BAND, world), MPI_ERR_OP);
  CHECK_CLASS(MPI_Allreduce(&in, &out, 1, MPI_DOUBLE, MPI_OP_NULL, world), MPI_ERR_OP);
  CHECK_CLASS(MPI_Comm_free(&predefined), MPI_ERR_COMM);
  CHECK_CLASS(MPI_Group_size(MPI_GROUP_NULL, &number), MPI_ERR_GROUP);
  CHECK_CLASS(MPI_Cartdim_get(world, &number), MPI_ERR_TOPOLOGY);
  CHECK_CLASS(MPI_Dims_create(7, 2, (int[]){2, 0}), MPI_ERR_DIMS);
  CHECK_CLASS(MPI_Comm_rank(world, NULL), MPI_ERR_ARG);
  MPI_Info_create(&info);
  CHECK_CLASS(MPI_Info_delete(info, "absent"), MPI_ERR_INFO_NOKEY);
  MPI_Info_free(&info);
  if (is_plait) CHECK_CLASS(MPI_Comm_set_attr(world, MPI_TAG_UB, NULL), MPI_ERR_KEYVAL);
  choose_for_all(MPI_ERRORS_ARE_FATAL);
}

// A header that is older than a class does not have it.
CASE(classes_are_those_of_the_header) {
  if (!is_plait) return;
  MPI_Datatype wide, too_wide;
  choose_for_all(MPI_ERRORS_RETURN);
  MPI_Type_create_resized(MPI_INT, 0, (MPI_Aint)1 << 60, &wide);
  const int overflow = MPI_Type_vector(2, 1, 1000, wide, &too_wide);
  const int null_handler = MPI_Comm_set_errhandler(world, MPI_ERRHANDLER_NULL);
#if MPI_VERSION >= 4
  CHECK_CLASS(overflow, MPI_ERR_VALUE_TOO_LARGE);
#else
  CHECK_CLASS(overflow, MPI_ERR_ARG);
#endif
#ifdef MPI_ABI_VERSION
  CHECK_CLASS(null_handler, MPI_ERR_ERRHANDLER);
#else
  CHECK_CLASS(null_handler, MPI_ERR_ARG);
#endif
  MPI_Type_free(&wide);
  choose_for_all(MPI_ERRORS_ARE_FATAL);
}

CASE(messages_name_the_call_and_the_argument) {
  if (!is_plait) return;
  int number = 0;
  choose_for_all(MPI_ERRORS_RETURN);
  CHECK_TEXT(text_of(MPI_Ssend(&rank, 1, MPI_INT, 9999, 0, world)), "MPI_Ssend failed: dest is 9999");
  CHECK_TEXT(text_of(MPI_Bcast(&number, -2147483647, MPI_INT, 0, world)), "int overflow");
  choose_for_all(MPI_ERRORS_ARE_FATAL);
}

CASE(a_truncated_message_stays_in_its_buffer) {
  MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
  for (int i = 1; is_plait && i < LENGTH(message_counts); ++i) {
    const int count = message_counts[i];
    int* in = blanks(count);
    MPI_Request both[2];
    MPI_Status statuses[2];
    MPI_Isend(pattern(count, rank), count, MPI_INT, right, 0, world, &both[0]);
    MPI_Irecv(in, count / 2, MPI_INT, left, 0, world, &both[1]);
    CHECK_CLASS(MPI_Waitall(2, both, statuses), MPI_ERR_IN_STATUS);
    CHECK_CLASS(statuses[0].MPI_ERROR, MPI_SUCCESS);
    CHECK_CLASS(statuses[1].MPI_ERROR, MPI_ERR_TRUNCATE);
    CHECK_PATTERN(in, count / 2, left);
    CHECK_EQUAL(in[count / 2], -1);
  }
}

static MPI_Comm failed_comm;
static int failed_code;

static void note_failure(MPI_Comm* comm, int* code, ...) {
  failed_comm = *comm;
  failed_code = *code;
}

CASE(a_handler_is_inherited_and_gets_added_codes) {
  int added_class, added_code;
  MPI_Errhandler handler;
  MPI_Comm child;
  MPI_Comm_create_errhandler(note_failure, &handler);
  MPI_Comm_set_errhandler(world, handler);
  MPI_Errhandler_free(&handler);
  MPI_Comm_split(world, 0, 0, &child);
  MPI_Send(&rank, 1, MPI_INT, size, 0, child);
  CHECK(failed_comm == child && class_of(failed_code) == MPI_ERR_RANK);
  MPI_Comm_free(&child);
  MPI_Add_error_class(&added_class);
  MPI_Add_error_code(added_class, &added_code);
  MPI_Add_error_string(added_code, "the mesh is tangled");
  MPI_Comm_call_errhandler(world, added_code);
  CHECK(failed_comm == world && class_of(failed_code) == added_class);
  CHECK_TEXT(text_of(failed_code), "the mesh is tangled");
}

CASE_FOR(on_request, the_last_rank_overflows_a_count) {
  if (rank == size - 1) MPI_Send(&rank, INT32_MIN, MPI_INT, 0, 0, world);
}

CASE_FOR(on_request, a_call_after_finalize) {
  MPI_Finalize();
  MPI_Barrier(MPI_COMM_WORLD);
}
