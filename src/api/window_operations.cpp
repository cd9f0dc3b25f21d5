// Put, get and the atomic operations, with and without requests.
#include "api/datatype_object.hpp"
#include "api/requests.hpp"
#include "api/window_entry.hpp"

namespace plait::api {
namespace {

// Data as the program names it, unchecked.
struct Items {
  const void* address;
  Count count;
  MPI_Datatype datatype;
};

struct TargetItems {
  int rank;
  Count displacement;
  Count count;
  MPI_Datatype datatype;
};

// The argument of a call that has no request.
struct NoRequest {};

[[gnu::always_inline]] inline Buffer origin_buffer(const Items& origin) {
  return buffer_of(origin.address, origin.count, origin.datatype, "origin_count", "origin_datatype");
}

// As buffer_of does, it takes MPI_DATATYPE_NULL for no items.
[[gnu::always_inline]] inline rma::Location location_of(const TargetItems& target) {
  const bool is_nothing =
      checked_count(target.count, "target_count") == 0 && target.datatype == MPI_DATATYPE_NULL;
  return {target.rank, target.displacement, target.count,
          layout_of(is_nothing ? MPI_BYTE : target.datatype, "target_datatype")};
}

// `operate` takes the core's window, a Waiting, the location, and the engine's request or null.
template <class RequestArgument, class Operate>
[[gnu::always_inline]] inline int operation_call(const char* function, const TargetItems& target, MPI_Win win,
                                                 RequestArgument request, const Operate& operate) {
  const Call call{
      .function = function, .peer = target.rank, .count = target.count, .datatype = target.datatype};
  return window_call(call, win, [&](WindowObject& window, rma::Waiting& waiting) PLAIT_INLINE {
    if constexpr (std::is_same_v<RequestArgument, NoRequest>) {
      if (target.rank != MPI_PROC_NULL) operate(*window.core, waiting, location_of(target), nullptr);
    } else {
      required(request, "request") = MPI_REQUEST_NULL;
      const auto begin = [&](Request* operation) {
        operate(*window.core, waiting, location_of(target), operation);
      };
      *request = target.rank == MPI_PROC_NULL ? shared_requests.completed_send
                                              : request_handle(hold_operation(window, target.rank, begin));
    }
  });
}

template <class RequestArgument>
[[gnu::always_inline]] inline int put_items(const char* function, const Items& origin,
                                            const TargetItems& target, MPI_Win win, RequestArgument request) {
  return operation_call(
      function, target, win, request,
      [&](rma::Window& window, rma::Waiting& waiting, const rma::Location& at, Request* operation)
          PLAIT_INLINE { window.put(waiting, origin_buffer(origin), at, operation); });
}

template <class RequestArgument>
[[gnu::always_inline]] inline int get_items(const char* function, const Items& origin,
                                            const TargetItems& target, MPI_Win win, RequestArgument request) {
  return operation_call(
      function, target, win, request,
      [&](rma::Window& window, rma::Waiting& waiting, const rma::Location& at, Request* operation)
          PLAIT_INLINE { window.get(waiting, origin_buffer(origin), at, operation); });
}

// MPI_REPLACE and MPI_NO_OP only copy, so they take any datatype.
[[gnu::always_inline]] inline rma::Update update_of(MPI_Op op, const Layout& layout, bool fetches) {
  const Op& chosen = object<Op>(op, "op");
  if (!chosen.is_predefined()) [[unlikely]]
    fail(ErrorClass::op,
         "op was made by MPI_Op_create, but a one-sided call takes only a predefined operation");
  if (chosen.predefined == Operator::no_op && !fetches) [[unlikely]]
    fail(ErrorClass::op, "op is MPI_NO_OP, which is only for the calls that fetch");
  if (layout.size() == 0) return {};
  if (!layout.element() && chosen.predefined < Operator::replace) [[unlikely]]
    fail(ErrorClass::type, "target_datatype must be made of one predefined type");
  return rma::Update::of(chosen.predefined, layout.element().value_or(Element::byte));
}

Element stored_as(Element element) {
  if (element == Element::c_long) return Element::int64;
  return element == Element::c_unsigned_long ? Element::uint64 : element;
}

[[gnu::noinline]] void check_same_element(const Items& origin, Element target) {
  const std::optional<Element> element = layout_of(origin.datatype).element();
  if (element && stored_as(*element) == stored_as(target)) return;
  fail(ErrorClass::type,
       "origin_datatype holds {}, and target_datatype {}; they must be made of the same predefined type",
       element ? traits_of(*element).description : "several types", traits_of(target).description);
}

// Without a result it fetches nothing.
template <class RequestArgument>
[[gnu::always_inline]] inline int accumulate_items(const char* function, const Items& origin,
                                                   const Items* result, const TargetItems& target, MPI_Op op,
                                                   MPI_Win win, RequestArgument request) {
  return operation_call(
      function, target, win, request,
      [&](rma::Window& window, rma::Waiting& waiting, const rma::Location& at, Request* operation)
          PLAIT_INLINE {
            const rma::Update update = update_of(op, at.layout, result != nullptr);
            const Buffer operand = op != MPI_NO_OP ? origin_buffer(origin) : Buffer{};
            if (origin.datatype != target.datatype && update.kernel != nullptr && operand.bytes != 0)
              check_same_element(origin, update.element);
            if (result == nullptr) return window.accumulate(waiting, update, operand, nullptr, at, operation);
            const Buffer fetched = buffer_of(result->address, result->count, result->datatype, "result_count",
                                             "result_datatype");
            window.accumulate(waiting, update, operand, &fetched, at, operation);
          });
}

void check_can_be_compared(const Layout& layout) {
  const std::optional<Element> element = layout.element();
  if (element && *element <= Element::logical128 && layout.size() == traits_of(*element).bytes &&
      layout.true_lower_bound() == 0)
    return;
  fail(ErrorClass::type, "datatype must be a predefined integer, logical or byte type");
}

}  // namespace

PLAIT_API(Put) {
  return put_items(function, {origin_addr, origin_count, origin_datatype},
                   {target_rank, target_disp, target_count, target_datatype}, win, NoRequest{});
}

PLAIT_API(Rput) {
  return put_items(function, {origin_addr, origin_count, origin_datatype},
                   {target_rank, target_disp, target_count, target_datatype}, win, request);
}

PLAIT_API(Get) {
  return get_items(function, {origin_addr, origin_count, origin_datatype},
                   {target_rank, target_disp, target_count, target_datatype}, win, NoRequest{});
}

PLAIT_API(Rget) {
  return get_items(function, {origin_addr, origin_count, origin_datatype},
                   {target_rank, target_disp, target_count, target_datatype}, win, request);
}

PLAIT_API(Accumulate) {
  return accumulate_items(function, {origin_addr, origin_count, origin_datatype}, nullptr,
                          {target_rank, target_disp, target_count, target_datatype}, op, win, NoRequest{});
}

PLAIT_API(Raccumulate) {
  return accumulate_items(function, {origin_addr, origin_count, origin_datatype}, nullptr,
                          {target_rank, target_disp, target_count, target_datatype}, op, win, request);
}

PLAIT_API(Get_accumulate) {
  const Items result{result_addr, result_count, result_datatype};
  return accumulate_items(function, {origin_addr, origin_count, origin_datatype}, &result,
                          {target_rank, target_disp, target_count, target_datatype}, op, win, NoRequest{});
}

PLAIT_API(Rget_accumulate) {
  const Items result{result_addr, result_count, result_datatype};
  return accumulate_items(function, {origin_addr, origin_count, origin_datatype}, &result,
                          {target_rank, target_disp, target_count, target_datatype}, op, win, request);
}

PLAIT_API(Fetch_and_op) {
  const Items result{result_addr, 1, datatype};
  return accumulate_items(function, {origin_addr, 1, datatype}, &result,
                          {target_rank, target_disp, 1, datatype}, op, win, NoRequest{});
}

PLAIT_API(Compare_and_swap) {
  return operation_call(
      function, {target_rank, target_disp, 1, datatype}, win, NoRequest{},
      [&](rma::Window& window, rma::Waiting& waiting, const rma::Location& at, Request* /*operation*/) {
        check_can_be_compared(at.layout);
        if (origin_addr == nullptr) refuse_null("origin_addr");
        if (compare_addr == nullptr) refuse_null("compare_addr");
        if (result_addr == nullptr) refuse_null("result_addr");
        window.compare_and_swap(waiting, origin_addr, compare_addr, result_addr, at);
      });
}

}  // namespace plait::api
