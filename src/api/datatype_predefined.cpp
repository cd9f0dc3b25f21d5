// The predefined datatypes, and the calls that choose among them.
#include <cfloat>
#include <limits>
#include <map>
#include <mutex>

#include "api/datatype_object.hpp"
#include "api/entry.hpp"
#include "datatype/numbers.hpp"

namespace plait::api {

namespace {

void define_datatype(MPI_Datatype handle, const char* name, LayoutPtr layout) {
  static const auto named = std::make_shared<const Recipe>();
  Datatype& type = predefine<Datatype>(handle, std::move(layout), named);
  type.is_committed = type.is_permanent = true;
  type.name = name;
}

struct NamedType {
  MPI_Datatype handle;
  const char* name;
  Element element;
};

#define PLAIT_TYPE(handle, element) \
  NamedType { handle, #handle, Element::element }

void define_standard_datatypes() {
  static_assert(sizeof(MPI_Aint) == 8 && sizeof(MPI_Fint) == 4 && sizeof(bool) == 1);
  // clang-format off
  const NamedType types[] = {
      PLAIT_TYPE(MPI_BYTE, byte), PLAIT_TYPE(MPI_PACKED, byte), PLAIT_TYPE(MPI_WCHAR, wide_char),
      {MPI_CHAR, "MPI_CHAR", std::numeric_limits<char>::is_signed ? Element::int8 : Element::uint8},
      PLAIT_TYPE(MPI_SIGNED_CHAR, int8), PLAIT_TYPE(MPI_UNSIGNED_CHAR, uint8),
      PLAIT_TYPE(MPI_SHORT, int16), PLAIT_TYPE(MPI_UNSIGNED_SHORT, uint16),
      PLAIT_TYPE(MPI_INT, int32), PLAIT_TYPE(MPI_UNSIGNED, uint32),
      PLAIT_TYPE(MPI_LONG, c_long), PLAIT_TYPE(MPI_UNSIGNED_LONG, c_unsigned_long),
      PLAIT_TYPE(MPI_LONG_LONG_INT, int64), PLAIT_TYPE(MPI_UNSIGNED_LONG_LONG, uint64),
      PLAIT_TYPE(MPI_INT8_T, int8), PLAIT_TYPE(MPI_UINT8_T, uint8),
      PLAIT_TYPE(MPI_INT16_T, int16), PLAIT_TYPE(MPI_UINT16_T, uint16),
      PLAIT_TYPE(MPI_INT32_T, int32), PLAIT_TYPE(MPI_UINT32_T, uint32),
      PLAIT_TYPE(MPI_INT64_T, int64), PLAIT_TYPE(MPI_UINT64_T, uint64),
      PLAIT_TYPE(MPI_AINT, int64), PLAIT_TYPE(MPI_OFFSET, int64), PLAIT_TYPE(MPI_COUNT, int64),
      PLAIT_TYPE(MPI_FLOAT, float32), PLAIT_TYPE(MPI_DOUBLE, float64), PLAIT_TYPE(MPI_LONG_DOUBLE, long_double),
      PLAIT_TYPE(MPI_C_BOOL, logical8), PLAIT_TYPE(MPI_CXX_BOOL, logical8),
      PLAIT_TYPE(MPI_C_COMPLEX, complex_float32), PLAIT_TYPE(MPI_CXX_FLOAT_COMPLEX, complex_float32),
      PLAIT_TYPE(MPI_C_DOUBLE_COMPLEX, complex_float64), PLAIT_TYPE(MPI_CXX_DOUBLE_COMPLEX, complex_float64),
      PLAIT_TYPE(MPI_C_LONG_DOUBLE_COMPLEX, complex_long_double),
      PLAIT_TYPE(MPI_CXX_LONG_DOUBLE_COMPLEX, complex_long_double),

      PLAIT_TYPE(MPI_CHARACTER, uint8), PLAIT_TYPE(MPI_INTEGER, int32), PLAIT_TYPE(MPI_LOGICAL, logical32),
      PLAIT_TYPE(MPI_REAL, float32), PLAIT_TYPE(MPI_COMPLEX, complex_float32),
      PLAIT_TYPE(MPI_DOUBLE_PRECISION, float64), PLAIT_TYPE(MPI_DOUBLE_COMPLEX, complex_float64),
      PLAIT_TYPE(MPI_INTEGER1, int8), PLAIT_TYPE(MPI_LOGICAL1, logical8),
      PLAIT_TYPE(MPI_INTEGER2, int16), PLAIT_TYPE(MPI_LOGICAL2, logical16),
      PLAIT_TYPE(MPI_INTEGER4, int32), PLAIT_TYPE(MPI_LOGICAL4, logical32),
      PLAIT_TYPE(MPI_INTEGER8, int64), PLAIT_TYPE(MPI_LOGICAL8, logical64),
      PLAIT_TYPE(MPI_INTEGER16, int128), PLAIT_TYPE(MPI_LOGICAL16, logical128),
      PLAIT_TYPE(MPI_REAL2, float16), PLAIT_TYPE(MPI_COMPLEX4, complex_float16),
      PLAIT_TYPE(MPI_REAL4, float32), PLAIT_TYPE(MPI_COMPLEX8, complex_float32),
      PLAIT_TYPE(MPI_REAL8, float64), PLAIT_TYPE(MPI_COMPLEX16, complex_float64),
      PLAIT_TYPE(MPI_REAL16, float128), PLAIT_TYPE(MPI_COMPLEX32, complex_float128),

      PLAIT_TYPE(MPI_SHORT_INT, short_int), PLAIT_TYPE(MPI_2INT, int_int), PLAIT_TYPE(MPI_LONG_INT, long_int),
      PLAIT_TYPE(MPI_FLOAT_INT, float_int), PLAIT_TYPE(MPI_DOUBLE_INT, double_int),
      PLAIT_TYPE(MPI_LONG_DOUBLE_INT, long_double_int), PLAIT_TYPE(MPI_2INTEGER, int_int),
      PLAIT_TYPE(MPI_2REAL, float_float), PLAIT_TYPE(MPI_2DOUBLE_PRECISION, double_double)};
  // clang-format on
  for (const NamedType& type : types) define_datatype(type.handle, type.name, Layout::of(type.element));
}

// Those that only some binary interfaces have.
void define_further_datatypes() {
#ifdef MPI_LB
  define_datatype(MPI_LB, "MPI_LB", Layout::lower_marker());
  define_datatype(MPI_UB, "MPI_UB", Layout::upper_marker());
#endif
#ifdef MPI_2COMPLEX
  define_datatype(MPI_2COMPLEX, "MPI_2COMPLEX", Layout::contiguous(2, layout_of(MPI_COMPLEX)));
  define_datatype(MPI_2DOUBLE_COMPLEX, "MPI_2DOUBLE_COMPLEX",
                  Layout::contiguous(2, layout_of(MPI_DOUBLE_COMPLEX)));
#endif
#ifdef MPIX_C_FLOAT16
  define_datatype(MPIX_C_FLOAT16, "MPIX_C_FLOAT16", Layout::of(Element::float16));
#endif
#ifdef MPIX_BFLOAT16
  // It can be sent and packed, and arithmetic on it is refused.
  define_datatype(MPIX_BFLOAT16, "MPIX_BFLOAT16", Layout::of(Element::logical16));
#endif
#ifdef OPEN_MPI
  const NamedType types[] = {
      {MPIX_SHORT_FLOAT, "MPI_SHORT_FLOAT", Element::float16},
      {MPIX_C_SHORT_FLOAT_COMPLEX, "MPI_C_SHORT_FLOAT_COMPLEX", Element::complex_float16},
      {MPIX_CXX_SHORT_FLOAT_COMPLEX, "MPI_CXX_SHORT_FLOAT_COMPLEX", Element::complex_float16},
      {MPI_Datatype(ompi_mpi_c_complex), "MPI_C_COMPLEX", Element::complex_float32},
      {MPI_Datatype(ompi_mpi_ldblcplex), "MPI_LONG_DOUBLE_COMPLEX", Element::complex_long_double}};
  for (const NamedType& type : types) define_datatype(type.handle, type.name, Layout::of(type.element));
#endif
}

// What selected_real_kind and selected_int_kind choose from, smallest first.
struct FortranKind {
  int precision;
  int range;
  Element element;
  Element complex = Element::byte;
};

constexpr FortranKind real_kinds[] = {
    {FLT_DIG, -FLT_MIN_10_EXP, Element::float32, Element::complex_float32},
    {DBL_DIG, -DBL_MIN_10_EXP, Element::float64, Element::complex_float64},
    {LDBL_DIG, -LDBL_MIN_10_EXP, Element::long_double, Element::complex_long_double},
    {float128_precision, float128_range, Element::float128, Element::complex_float128}};
constexpr FortranKind integer_kinds[] = {{0, 2, Element::int8},
                                         {0, 4, Element::int16},
                                         {0, 9, Element::int32},
                                         {0, 18, Element::int64},
                                         {0, 38, Element::int128}};

const FortranKind& select_kind(std::span<const FortranKind> kinds, int precision, int range) {
  if (precision == MPI_UNDEFINED && range == MPI_UNDEFINED)
    fail(ErrorClass::arg, "neither a precision nor a range is given");
  for (const FortranKind& kind : kinds)
    if (precision <= kind.precision && range <= kind.range) return kind;
  fail(ErrorClass::arg, "no Fortran kind is that large; the largest has p = {} and r = {}",
       kinds.back().precision, kinds.back().range);
}

// The same arguments give the same handle, which the program never frees.
MPI_Datatype fortran_kind_type(int combiner, const std::vector<Count>& arguments, Element element) {
  static std::mutex mutex;
  static auto& made = *new std::map<std::pair<int, std::vector<Count>>, Ref<Datatype>>;
  const std::lock_guard lock(mutex);
  Ref<Datatype>& type = made[{combiner, arguments}];
  if (!type) {
    type = make_object<Datatype>(Layout::of(element),
                                 std::make_shared<const Recipe>(Recipe{combiner, arguments}));
    type->is_committed = type->is_permanent = true;
  }
  return handle_of(*type);
}

MPI_Datatype type_of_size(std::initializer_list<MPI_Datatype> candidates, int size) {
  for (const MPI_Datatype candidate : candidates)
    if (layout_of(candidate).size() == size) return candidate;
  fail(ErrorClass::arg, "size is {}, but no type of that class has so many bytes", size);
}

MPI_Datatype pair_type_of(MPI_Datatype value, MPI_Datatype index) {
  const MPI_Datatype pairs[][3] = {{MPI_SHORT, MPI_INT, MPI_SHORT_INT},
                                   {MPI_INT, MPI_INT, MPI_2INT},
                                   {MPI_LONG, MPI_INT, MPI_LONG_INT},
                                   {MPI_FLOAT, MPI_INT, MPI_FLOAT_INT},
                                   {MPI_DOUBLE, MPI_INT, MPI_DOUBLE_INT},
                                   {MPI_LONG_DOUBLE, MPI_INT, MPI_LONG_DOUBLE_INT},
                                   {MPI_INTEGER, MPI_INTEGER, MPI_2INTEGER},
                                   {MPI_REAL, MPI_REAL, MPI_2REAL},
                                   {MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION, MPI_2DOUBLE_PRECISION}};
  for (const auto& pair : pairs)
    if (pair[0] == value && pair[1] == index) return pair[2];
  return MPI_DATATYPE_NULL;
}

}  // namespace

void define_datatypes_and_operations() {
  define_standard_datatypes();
  define_further_datatypes();
  define_operations();
}

PLAIT_API(Type_create_f90_integer) {
  return local_call(function, [&] {
    required(newtype, "newtype") = fortran_kind_type(MPI_COMBINER_F90_INTEGER, {r},
                                                     select_kind(integer_kinds, MPI_UNDEFINED, r).element);
  });
}

PLAIT_API(Type_create_f90_real) {
  return local_call(function, [&] {
    required(newtype, "newtype") =
        fortran_kind_type(MPI_COMBINER_F90_REAL, {p, r}, select_kind(real_kinds, p, r).element);
  });
}

PLAIT_API(Type_create_f90_complex) {
  return local_call(function, [&] {
    required(newtype, "newtype") =
        fortran_kind_type(MPI_COMBINER_F90_COMPLEX, {p, r}, select_kind(real_kinds, p, r).complex);
  });
}

PLAIT_API(Type_match_size) {
  return local_call(function, [&] {
    MPI_Datatype& match = required(datatype, "datatype");
    if (typeclass == MPI_TYPECLASS_INTEGER)
      match = type_of_size({MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8, MPI_INTEGER16}, size);
    else if (typeclass == MPI_TYPECLASS_REAL)
      match = type_of_size({MPI_REAL2, MPI_REAL4, MPI_REAL8, MPI_REAL16}, size);
    else if (typeclass == MPI_TYPECLASS_COMPLEX)
      match = type_of_size({MPI_COMPLEX4, MPI_COMPLEX8, MPI_COMPLEX16, MPI_COMPLEX32}, size);
    else
      fail(ErrorClass::arg, "typeclass is {}, which is none of MPI_TYPECLASS_INTEGER, _REAL and _COMPLEX",
           typeclass);
  });
}

PLAIT_API(Type_get_value_index) {
  return local_call(function, [&] {
    object<Datatype>(value_type, "value_type");
    object<Datatype>(index_type, "index_type");
    required(pair_type, "pair_type") = pair_type_of(value_type, index_type);
  });
}

}  // namespace plait::api
