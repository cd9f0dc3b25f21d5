// Groups, and the making of communicators.
#include "cases.h"

static int sum_of_ranks(MPI_Comm comm) {
  int sum = -1;
  MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, comm);
  return sum;
}

// first + (first + step) + ..., below size.
static int sum_from(int first, int step) { return first < size ? first + sum_from(first + step, step) : 0; }

static int likeness(MPI_Comm a, MPI_Comm b) {
  int result = -1;
  MPI_Comm_compare(a, b, &result);
  return result;
}

static MPI_Group even_ranks(void) {
  MPI_Group everyone, even;
  MPI_Comm_group(world, &everyone);
  MPI_Group_range_incl(everyone, 1, (int[][3]){{0, size - 1, 2}}, &even);
  MPI_Group_free(&everyone);
  return even;
}

CASE(groups_combine_as_ordered_sets) {
  MPI_Group everyone, even = even_ranks(), odd, both, none, rest;
  int number = -1;
  MPI_Comm_group(world, &everyone);
  MPI_Group_difference(everyone, even, &odd);
  MPI_Group_rank(odd, &number);
  CHECK_EQUAL(number, rank % 2 != 0 ? rank / 2 : MPI_UNDEFINED);
  MPI_Group_union(odd, even, &both);
  MPI_Group_compare(both, everyone, &number);
  CHECK_EQUAL(number, size == 1 ? MPI_IDENT : MPI_SIMILAR);
  MPI_Group_translate_ranks(everyone, 1, (int[]){0}, both, &number);
  CHECK_EQUAL(number, size / 2);
  MPI_Group_intersection(odd, even, &none);
  MPI_Group_compare(none, MPI_GROUP_EMPTY, &number);
  CHECK_EQUAL(number, MPI_IDENT);
  MPI_Group_excl(everyone, 1, (int[]){0}, &rest);
  MPI_Group_rank(rest, &number);
  CHECK_EQUAL(number, rank > 0 ? rank - 1 : MPI_UNDEFINED);
  MPI_Group made[] = {everyone, even, odd, both, none, rest};
  for (int i = 0; i < LENGTH(made); ++i) MPI_Group_free(&made[i]);
}

CASE(a_duplicate_has_its_own_messages) {
  MPI_Comm copy;
  MPI_Request sends[2];
  int out[2] = {1, 2}, in[2];
  MPI_Comm_dup(world, &copy);
  CHECK(likeness(copy, world) == MPI_CONGRUENT && likeness(copy, copy) == MPI_IDENT);
  MPI_Isend(&out[0], 1, MPI_INT, right, 0, world, &sends[0]);
  MPI_Isend(&out[1], 1, MPI_INT, right, 0, copy, &sends[1]);
  MPI_Recv(&in[0], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, copy, MPI_STATUS_IGNORE);
  MPI_Recv(&in[1], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world, MPI_STATUS_IGNORE);
  MPI_Waitall(2, sends, MPI_STATUSES_IGNORE);
  CHECK_INTS(in, 2, 1);
  MPI_Comm_free(&copy);
  CHECK(copy == MPI_COMM_NULL);
}

CASE(nonblocking_duplicates_cross) {
  MPI_Comm parents[2] = {world, MPI_COMM_WORLD}, copies[2];
  MPI_Request requests[2];
  for (int i = 0; i < 2; ++i) MPI_Comm_idup(parents[(i + rank) % 2], &copies[(i + rank) % 2], &requests[i]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  for (int i = 0; i < 2; ++i) {
    CHECK_EQUAL(sum_of_ranks(copies[i]), sum_from(0, 1));
    MPI_Comm_free(&copies[i]);
  }
}

CASE(a_split_orders_by_key) {
  MPI_Comm half;
  MPI_Comm_split(world, rank % 2, -rank, &half);
  CHECK_EQUAL(rank_in(half), (size - 1 - rank) / 2);
  CHECK_EQUAL(sum_of_ranks(half), sum_from(rank % 2, 2));
  MPI_Comm_free(&half);
  MPI_Comm_split(world, rank == 0 ? MPI_UNDEFINED : 5, 0, &half);
  CHECK_EQUAL(half == MPI_COMM_NULL, rank == 0);
  if (rank == 0) return;
  CHECK_EQUAL(rank_in(half), rank - 1);
  MPI_Comm_free(&half);
}

CASE(a_split_by_shared_memory_finds_the_host) {
  char own[MPI_MAX_PROCESSOR_NAME] = "", *all = scratch(size * sizeof own);
  int length = 0, neighbours = 0;
  MPI_Comm host;
  MPI_Get_processor_name(own, &length);
  MPI_Allgather(own, sizeof own, MPI_CHAR, all, sizeof own, MPI_CHAR, world);
  for (int i = 0; i < size; ++i) neighbours += strcmp(all + i * sizeof own, own) == 0;
  MPI_Comm_split_type(world, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  CHECK_EQUAL(size_of(host), neighbours);
  MPI_Comm_free(&host);
}

CASE(communicators_from_a_group) {
  MPI_Group even = even_ranks();
  MPI_Comm by_all, by_members;
  MPI_Comm_create(world, even, &by_all);
  CHECK_EQUAL(by_all == MPI_COMM_NULL, rank % 2);
  if (rank % 2 == 0) {
    MPI_Comm_create_group(world, even, 7, &by_members);
    CHECK_EQUAL(likeness(by_all, by_members), MPI_CONGRUENT);
    CHECK_EQUAL(sum_of_ranks(by_members), sum_from(0, 2));
    MPI_Comm_free(&by_all);
    MPI_Comm_free(&by_members);
  }
  MPI_Group_free(&even);
}

#if MPI_VERSION >= 4
CASE(communicators_from_groups_alone) {
  MPI_Group everyone, sides[2] = {even_ranks()};
  MPI_Comm side, inter;
  MPI_Errhandler handler;
  MPI_Comm_group(world, &everyone);
  MPI_Group_difference(everyone, sides[0], &sides[1]);
  MPI_Comm_create_from_group(sides[rank % 2], "side", MPI_INFO_NULL, MPI_ERRORS_RETURN, &side);
  CHECK_EQUAL(sum_of_ranks(side), sum_from(rank % 2, 2));
  MPI_Comm_get_errhandler(side, &handler);
  CHECK(handler == MPI_ERRORS_RETURN);
  MPI_Comm_free(&side);
  if (size > 1) {
    const int leaders[2] = {(size - 1) / 2, 0}, own = rank % 2, other = 1 - own;
    MPI_Intercomm_create_from_groups(sides[own], leaders[own], sides[other], leaders[other], "both",
                                     MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &inter);
    CHECK_EQUAL(sum_of_ranks(inter), sum_from(other, 2));
    MPI_Comm_free(&inter);
    MPI_Group_free(&sides[1]);
  }
  MPI_Group_free(&sides[0]);
  MPI_Group_free(&everyone);
}
#endif

CASE(an_intercommunicator_is_copied_split_and_merged) {
  if (size == 1) return;
  MPI_Comm inter = make_intercommunicator(), copy, leaders, merged;
  int remote_size = 0, data = rank;
  MPI_Comm_dup(inter, &copy);
  MPI_Comm_remote_size(copy, &remote_size);
  CHECK_EQUAL(size_of(copy) + remote_size, size);
  MPI_Comm_split(copy, rank_in(copy) == 0 ? 0 : MPI_UNDEFINED, 0, &leaders);
  if (leaders != MPI_COMM_NULL) {
    MPI_Sendrecv_replace(&data, 1, MPI_INT, 0, 0, MPI_ANY_SOURCE, 0, leaders, MPI_STATUS_IGNORE);
    CHECK_EQUAL(data, rank == 0 ? size_of(copy) : 0);
    MPI_Comm_free(&leaders);
  }
  MPI_Intercomm_merge(copy, !is_in_lower_group(rank), &merged);
  CHECK_EQUAL(likeness(merged, world), MPI_CONGRUENT);
  CHECK_EQUAL(sum_of_ranks(merged), sum_from(0, 1));
  MPI_Comm_free(&inter);
  MPI_Comm_free(&copy);
  MPI_Comm_free(&merged);
}

CASE(requests_outlive_their_communicator) {
  int *in = blanks(large), sum = 0;
  MPI_Comm copy;
  MPI_Request requests[3];
  MPI_Comm_dup(world, &copy);
  MPI_Irecv(in, large, MPI_INT, left, 0, copy, &requests[0]);
  MPI_Isend(pattern(large, rank), large, MPI_INT, right, 0, copy, &requests[1]);
  MPI_Iallreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, copy, &requests[2]);
  MPI_Comm_free(&copy);
  MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
  CHECK_PATTERN(in, large, left);
  CHECK_EQUAL(sum, sum_from(0, 1));
}

CASE(names_and_hints) {
  char text[MPI_MAX_OBJECT_NAME];
  int length = 0, found = 0;
  MPI_Info info;
  MPI_Comm_get_name(MPI_COMM_SELF, text, &length);
  CHECK_TEXT(text, "MPI_COMM_SELF");
  MPI_Comm_set_name(world, "ring");
  MPI_Comm_get_name(world, text, &length);
  CHECK(length == 4 && strcmp(text, "ring") == 0);
  MPI_Info_create(&info);
  MPI_Info_set(info, "mpi_assert_no_any_tag", "true");
  MPI_Comm_set_info(world, info);
  MPI_Info_free(&info);
  MPI_Comm_get_info(world, &info);
  MPI_Info_get(info, "mpi_assert_no_any_tag", sizeof text - 1, text, &found);
  CHECK(!is_plait || (found && strcmp(text, "true") == 0));
  MPI_Info_free(&info);
}

CASE(every_subgroup_makes_a_communicator_with_the_same_tag) {
  MPI_Group all, some;
  MPI_Comm_group(world, &all);
  for (int members = 1; members < 1 << (size < 5 ? size : 5); ++members) {
    int ranks[5], count = 0, sum = 0;
    for (int each = 0; each < LENGTH(ranks); ++each) {
      if (members >> each & 1) ranks[count++] = each;
    }
    if (rank >= LENGTH(ranks) || !(members >> rank & 1)) continue;
    MPI_Comm made;
    MPI_Group_incl(all, count, ranks, &some);
    MPI_Comm_create_group(world, some, 0, &made);
    MPI_Allreduce(&(int){1 << rank}, &sum, 1, MPI_INT, MPI_SUM, made);
    CHECK_EQUAL(sum, members);
    MPI_Comm_free(&made);
    MPI_Group_free(&some);
  }
  MPI_Group_free(&all);
}
