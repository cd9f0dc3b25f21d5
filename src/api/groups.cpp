// Groups.
#include "api/communicators.hpp"
#include "api/entry.hpp"
#include "api/objects/world.hpp"

namespace plait::api {
namespace {

using SetOperation = Group (Group::*)(const Group&) const;
using Selection = Group (Group::*)(std::span<const int>) const;

int combine_groups(const char* function, SetOperation operation, MPI_Group first, MPI_Group second,
                   MPI_Group* result) {
  return local_call(function, [&] {
    const auto& one = object<GroupObject>(first, "group1");
    const auto& other = object<GroupObject>(second, "group2");
    required(result, "newgroup") =
        hand_out_group((one.members.*operation)(other.members), one.session ? one.session : other.session);
  });
}

int select_ranks(const char* function, Selection selection, MPI_Group group, int n, const int* ranks,
                 MPI_Group* result) {
  return local_call(function, [&] {
    const auto& whole = object<GroupObject>(group, "group");
    required(result, "newgroup") = hand_out_group(
        (whole.members.*selection)(array_of(ranks, non_negative(n, "n"), "ranks")), whole.session);
  });
}

int select_ranges(const char* function, Selection selection, MPI_Group group, int n, int (*triples)[3],
                  MPI_Group* result) {
  return local_call(function, [&] {
    const auto& whole = object<GroupObject>(group, "group");
    std::vector<Group::Range> ranges;
    for (const auto& [first, last, stride] : array_of(triples, non_negative(n, "n"), "ranges")) {
      ranges.push_back({first, last, stride});
    }
    required(result, "newgroup") =
        hand_out_group((whole.members.*selection)(whole.members.expand(ranges)), whole.session);
  });
}

int rank_or_undefined(int rank) { return rank == no_rank ? MPI_UNDEFINED : rank; }

}  // namespace

MPI_Group hand_out_group(const Group& group, Ref<Session> session) {
  if (group.size() == 0) return MPI_GROUP_EMPTY;
  return hand_out(*make_object<GroupObject>(process.world->communicators.processes().of_peers(group),
                                            std::move(session)));
}

Group peers_in(const Comm& comm, MPI_Group group) {
  return process.world->communicators.processes().as_peers(group_of(group), comm.domain());
}

int comparison_of(Likeness likeness) {
  if (likeness == Likeness::identical) return MPI_IDENT;
  if (likeness == Likeness::congruent) return MPI_CONGRUENT;
  return likeness == Likeness::similar ? MPI_SIMILAR : MPI_UNEQUAL;
}

PLAIT_API(Group_size) {
  return local_call(function, [&] { required(size, "size") = group_of(group).size(); });
}

PLAIT_API(Group_rank) {
  return local_call(function, [&] {
    required(rank, "rank") = rank_or_undefined(group_of(group).rank_of(process.engine->job().rank()));
  });
}

PLAIT_API(Group_translate_ranks) {
  return local_call(function, [&] {
    const Group& from = group_of(group1, "group1");
    const Group& to = group_of(group2, "group2");
    auto translated = array_of(ranks2, non_negative(n, "n"), "ranks2").begin();
    for (const int rank : array_of(ranks1, n, "ranks1")) {
      if (rank != MPI_PROC_NULL && (rank < 0 || rank >= from.size())) {
        fail(ErrorClass::rank, "ranks1 holds {}, but group1 has {} members", rank, from.size());
      }
      *translated++ = rank == MPI_PROC_NULL ? rank : rank_or_undefined(to.rank_of(from.job_rank(rank)));
    }
  });
}

PLAIT_API(Group_compare) {
  return local_call(function, [&] {
    required(result, "result") =
        comparison_of(group_of(group1, "group1").compare(group_of(group2, "group2")));
  });
}

PLAIT_API(Group_union) { return combine_groups(function, &Group::united_with, group1, group2, newgroup); }

PLAIT_API(Group_intersection) {
  return combine_groups(function, &Group::intersected_with, group1, group2, newgroup);
}

PLAIT_API(Group_difference) { return combine_groups(function, &Group::without, group1, group2, newgroup); }

PLAIT_API(Group_incl) { return select_ranks(function, &Group::include, group, n, ranks, newgroup); }

PLAIT_API(Group_excl) { return select_ranks(function, &Group::exclude, group, n, ranks, newgroup); }

PLAIT_API(Group_range_incl) { return select_ranges(function, &Group::include, group, n, ranges, newgroup); }

PLAIT_API(Group_range_excl) { return select_ranges(function, &Group::exclude, group, n, ranges, newgroup); }

PLAIT_API(Group_free) {
  return local_call(function, [&] { free_handle<GroupObject>(required(group, "group"), "group"); });
}

}  // namespace plait::api
