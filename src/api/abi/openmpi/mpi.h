/* The binary interface of Open MPI 4 and 5: the types and values that its programs have built in. Plait's
 * library for them is compiled with this header, and so is a program under `mpicc --abi=openmpi`. */
#ifndef OMPI_MPI_H
#define OMPI_MPI_H
/* clang-format off */

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Headers such as PETSc's insist on the release that they were built with, so a build may name another. */
#define OPEN_MPI 1
#ifndef OMPI_MAJOR_VERSION
#define OMPI_MAJOR_VERSION 4
#define OMPI_MINOR_VERSION 1
#define OMPI_RELEASE_VERSION 4
#endif

#define MPI_VERSION 3
#define MPI_SUBVERSION 1

/* Types. Their tags, and the difference of long and long long, are part of the names of C++ functions. */

typedef intptr_t MPI_Aint;
typedef int MPI_Fint;
#ifdef PLAIT_BUILDING_LIBRARY
typedef int64_t MPI_Offset, MPI_Count;
#else
typedef long long MPI_Offset, MPI_Count;
#endif

typedef struct ompi_status_public_t {
  int MPI_SOURCE;
  int MPI_TAG;
  int MPI_ERROR;
  int cancelled;
#ifdef PLAIT_BUILDING_LIBRARY
  int bytes[2]; /* a Fortran program may not have aligned it */
#else
  size_t bytes;
#endif
} MPI_Status;

typedef struct ompi_communicator_t* MPI_Comm;
typedef struct ompi_datatype_t* MPI_Datatype;
typedef struct ompi_errhandler_t* MPI_Errhandler;
typedef struct ompi_file_t* MPI_File;
typedef struct ompi_group_t* MPI_Group;
typedef struct ompi_info_t* MPI_Info;
typedef struct ompi_message_t* MPI_Message;
typedef struct ompi_op_t* MPI_Op;
typedef struct ompi_request_t* MPI_Request;
typedef struct ompi_instance_t* MPI_Session;
typedef struct ompi_win_t* MPI_Win;

/* Predefined handles */

#define OMPI_OBJECT(kind, id, symbol) extern uint32_t symbol[];
#include "objects.h"
#undef OMPI_OBJECT

#define MPI_COMM_NULL ((MPI_Comm)ompi_mpi_comm_null)
#define MPI_COMM_WORLD ((MPI_Comm)ompi_mpi_comm_world)
#define MPI_COMM_SELF ((MPI_Comm)ompi_mpi_comm_self)
#define MPI_GROUP_NULL ((MPI_Group)ompi_mpi_group_null)
#define MPI_GROUP_EMPTY ((MPI_Group)ompi_mpi_group_empty)
#define MPI_WIN_NULL ((MPI_Win)ompi_mpi_win_null)
#define MPI_FILE_NULL ((MPI_File)ompi_mpi_file_null)
#define MPI_SESSION_NULL ((MPI_Session)ompi_mpi_instance_null)
#define MPI_MESSAGE_NULL ((MPI_Message)ompi_message_null)
#define MPI_MESSAGE_NO_PROC ((MPI_Message)ompi_message_no_proc)
#define MPI_INFO_NULL ((MPI_Info)ompi_mpi_info_null)
#define MPI_INFO_ENV ((MPI_Info)ompi_mpi_info_env)
#define MPI_ERRHANDLER_NULL ((MPI_Errhandler)ompi_mpi_errhandler_null)
#define MPI_ERRORS_ARE_FATAL ((MPI_Errhandler)ompi_mpi_errors_are_fatal)
#define MPI_ERRORS_ABORT ((MPI_Errhandler)ompi_mpi_errors_abort)
#define MPI_ERRORS_RETURN ((MPI_Errhandler)ompi_mpi_errors_return)
#define MPI_REQUEST_NULL ((MPI_Request)ompi_request_null)
#define MPI_OP_NULL ((MPI_Op)ompi_mpi_op_null)
#define MPI_SUM ((MPI_Op)ompi_mpi_op_sum)
#define MPI_MIN ((MPI_Op)ompi_mpi_op_min)
#define MPI_MAX ((MPI_Op)ompi_mpi_op_max)
#define MPI_PROD ((MPI_Op)ompi_mpi_op_prod)
#define MPI_BAND ((MPI_Op)ompi_mpi_op_band)
#define MPI_BOR ((MPI_Op)ompi_mpi_op_bor)
#define MPI_BXOR ((MPI_Op)ompi_mpi_op_bxor)
#define MPI_LAND ((MPI_Op)ompi_mpi_op_land)
#define MPI_LOR ((MPI_Op)ompi_mpi_op_lor)
#define MPI_LXOR ((MPI_Op)ompi_mpi_op_lxor)
#define MPI_MINLOC ((MPI_Op)ompi_mpi_op_minloc)
#define MPI_MAXLOC ((MPI_Op)ompi_mpi_op_maxloc)
#define MPI_REPLACE ((MPI_Op)ompi_mpi_op_replace)
#define MPI_NO_OP ((MPI_Op)ompi_mpi_op_no_op)
#define MPI_DATATYPE_NULL ((MPI_Datatype)ompi_mpi_datatype_null)
#define MPI_AINT ((MPI_Datatype)ompi_mpi_aint)
#define MPI_COUNT ((MPI_Datatype)ompi_mpi_count)
#define MPI_OFFSET ((MPI_Datatype)ompi_mpi_offset)
#define MPI_PACKED ((MPI_Datatype)ompi_mpi_packed)
#define MPI_SHORT ((MPI_Datatype)ompi_mpi_short)
#define MPI_INT ((MPI_Datatype)ompi_mpi_int)
#define MPI_LONG ((MPI_Datatype)ompi_mpi_long)
#define MPI_LONG_LONG ((MPI_Datatype)ompi_mpi_long_long_int)
#define MPI_UNSIGNED_SHORT ((MPI_Datatype)ompi_mpi_unsigned_short)
#define MPI_UNSIGNED ((MPI_Datatype)ompi_mpi_unsigned)
#define MPI_UNSIGNED_LONG ((MPI_Datatype)ompi_mpi_unsigned_long)
#define MPI_UNSIGNED_LONG_LONG ((MPI_Datatype)ompi_mpi_unsigned_long_long)
#define MPI_FLOAT ((MPI_Datatype)ompi_mpi_float)
#define MPI_C_FLOAT_COMPLEX ((MPI_Datatype)ompi_mpi_c_float_complex)
#define MPI_CXX_FLOAT_COMPLEX ((MPI_Datatype)ompi_mpi_cxx_cplex)
#define MPI_DOUBLE ((MPI_Datatype)ompi_mpi_double)
#define MPI_C_DOUBLE_COMPLEX ((MPI_Datatype)ompi_mpi_c_double_complex)
#define MPI_CXX_DOUBLE_COMPLEX ((MPI_Datatype)ompi_mpi_cxx_dblcplex)
#define MPI_LOGICAL ((MPI_Datatype)ompi_mpi_logical)
#define MPI_INTEGER ((MPI_Datatype)ompi_mpi_integer)
#define MPI_REAL ((MPI_Datatype)ompi_mpi_real)
#define MPI_COMPLEX ((MPI_Datatype)ompi_mpi_cplex)
#define MPI_DOUBLE_PRECISION ((MPI_Datatype)ompi_mpi_dblprec)
#define MPI_DOUBLE_COMPLEX ((MPI_Datatype)ompi_mpi_dblcplex)
#define MPI_CHARACTER ((MPI_Datatype)ompi_mpi_character)
#define MPI_LONG_DOUBLE ((MPI_Datatype)ompi_mpi_long_double)
#define MPI_C_LONG_DOUBLE_COMPLEX ((MPI_Datatype)ompi_mpi_c_long_double_complex)
#define MPI_CXX_LONG_DOUBLE_COMPLEX ((MPI_Datatype)ompi_mpi_cxx_ldblcplex)
#define MPI_FLOAT_INT ((MPI_Datatype)ompi_mpi_float_int)
#define MPI_DOUBLE_INT ((MPI_Datatype)ompi_mpi_double_int)
#define MPI_LONG_INT ((MPI_Datatype)ompi_mpi_long_int)
#define MPI_2INT ((MPI_Datatype)ompi_mpi_2int)
#define MPI_SHORT_INT ((MPI_Datatype)ompi_mpi_short_int)
#define MPI_LONG_DOUBLE_INT ((MPI_Datatype)ompi_mpi_longdbl_int)
#define MPI_2REAL ((MPI_Datatype)ompi_mpi_2real)
#define MPI_2DOUBLE_PRECISION ((MPI_Datatype)ompi_mpi_2dblprec)
#define MPI_2INTEGER ((MPI_Datatype)ompi_mpi_2integer)
#define MPI_C_BOOL ((MPI_Datatype)ompi_mpi_c_bool)
#define MPI_CXX_BOOL ((MPI_Datatype)ompi_mpi_cxx_bool)
#define MPI_WCHAR ((MPI_Datatype)ompi_mpi_wchar)
#define MPI_INT8_T ((MPI_Datatype)ompi_mpi_int8_t)
#define MPI_UINT8_T ((MPI_Datatype)ompi_mpi_uint8_t)
#define MPI_CHAR ((MPI_Datatype)ompi_mpi_char)
#define MPI_SIGNED_CHAR ((MPI_Datatype)ompi_mpi_signed_char)
#define MPI_UNSIGNED_CHAR ((MPI_Datatype)ompi_mpi_unsigned_char)
#define MPI_BYTE ((MPI_Datatype)ompi_mpi_byte)
#define MPI_INT16_T ((MPI_Datatype)ompi_mpi_int16_t)
#define MPI_UINT16_T ((MPI_Datatype)ompi_mpi_uint16_t)
#define MPI_INT32_T ((MPI_Datatype)ompi_mpi_int32_t)
#define MPI_UINT32_T ((MPI_Datatype)ompi_mpi_uint32_t)
#define MPI_INT64_T ((MPI_Datatype)ompi_mpi_int64_t)
#define MPI_UINT64_T ((MPI_Datatype)ompi_mpi_uint64_t)
#define MPI_LOGICAL1 ((MPI_Datatype)ompi_mpi_logical1)
#define MPI_INTEGER1 ((MPI_Datatype)ompi_mpi_integer1)
#define MPI_LOGICAL2 ((MPI_Datatype)ompi_mpi_logical2)
#define MPI_INTEGER2 ((MPI_Datatype)ompi_mpi_integer2)
#define MPI_REAL2 ((MPI_Datatype)ompi_mpi_real2)
#define MPI_LOGICAL4 ((MPI_Datatype)ompi_mpi_logical4)
#define MPI_INTEGER4 ((MPI_Datatype)ompi_mpi_integer4)
#define MPI_REAL4 ((MPI_Datatype)ompi_mpi_real4)
#define MPI_COMPLEX4 ((MPI_Datatype)ompi_mpi_complex4)
#define MPI_LOGICAL8 ((MPI_Datatype)ompi_mpi_logical8)
#define MPI_INTEGER8 ((MPI_Datatype)ompi_mpi_integer8)
#define MPI_REAL8 ((MPI_Datatype)ompi_mpi_real8)
#define MPI_COMPLEX8 ((MPI_Datatype)ompi_mpi_complex8)
#define MPI_LOGICAL16 ((MPI_Datatype)ompi_mpi_logical16)
#define MPI_INTEGER16 ((MPI_Datatype)ompi_mpi_integer16)
#define MPI_REAL16 ((MPI_Datatype)ompi_mpi_real16)
#define MPI_COMPLEX16 ((MPI_Datatype)ompi_mpi_complex16)
#define MPI_COMPLEX32 ((MPI_Datatype)ompi_mpi_complex32)
#define MPI_LB ((MPI_Datatype)ompi_mpi_lb)
#define MPI_UB ((MPI_Datatype)ompi_mpi_ub)
#define MPI_2COMPLEX ((MPI_Datatype)ompi_mpi_2cplex)
#define MPI_2DOUBLE_COMPLEX ((MPI_Datatype)ompi_mpi_2dblcplex)
#define MPIX_SHORT_FLOAT ((MPI_Datatype)ompi_mpi_short_float)
#define MPIX_C_SHORT_FLOAT_COMPLEX ((MPI_Datatype)ompi_mpi_c_short_float_complex)
#define MPIX_CXX_SHORT_FLOAT_COMPLEX ((MPI_Datatype)ompi_mpi_cxx_sfltcplex)
#define MPI_LONG_LONG_INT MPI_LONG_LONG
#define MPI_C_COMPLEX MPI_C_FLOAT_COMPLEX

/* Special addresses */

#define MPI_BOTTOM ((void*)0)
#define MPI_ARGV_NULL ((char**)0)
#define MPI_ARGVS_NULL ((char***)0)
#define MPI_ERRCODES_IGNORE ((int*)0)
#define MPI_IN_PLACE ((void*)1)
#define MPI_BUFFER_AUTOMATIC ((void*)4)
#define MPI_STATUS_IGNORE ((MPI_Status*)0)
#define MPI_STATUSES_IGNORE ((MPI_Status*)0)
#define MPI_UNWEIGHTED ((int*)2)
#define MPI_WEIGHTS_EMPTY ((int*)3)

/* Sizes */

#define MPI_MAX_DATAREP_STRING 128
#define MPI_MAX_ERROR_STRING 256
#define MPI_MAX_INFO_KEY 36
#define MPI_MAX_INFO_VAL 256
#define MPI_MAX_LIBRARY_VERSION_STRING 256
#define MPI_MAX_OBJECT_NAME 64
#define MPI_MAX_PORT_NAME 1024
#define MPI_MAX_PROCESSOR_NAME 256
#define MPI_MAX_STRINGTAG_LEN 1024
#define MPI_MAX_PSET_NAME_LEN 512
#define MPI_BSEND_OVERHEAD 128

/* Other constants */

enum {
  MPI_ANY_SOURCE = -1, MPI_ANY_TAG = -1, MPI_PROC_NULL = -2, MPI_ROOT = -4, MPI_UNDEFINED = -32766
};
enum {
  MPI_F_STATUS_SIZE = 6, MPI_F_SOURCE = 0, MPI_F_TAG = 1, MPI_F_ERROR = 2
};
enum {
  MPI_SUCCESS = 0, MPI_ERR_BUFFER = 1, MPI_ERR_COUNT = 2, MPI_ERR_TYPE = 3, MPI_ERR_TAG = 4, MPI_ERR_COMM = 5,
  MPI_ERR_RANK = 6, MPI_ERR_REQUEST = 7, MPI_ERR_ROOT = 8, MPI_ERR_GROUP = 9, MPI_ERR_OP = 10,
  MPI_ERR_TOPOLOGY = 11, MPI_ERR_DIMS = 12, MPI_ERR_ARG = 13, MPI_ERR_UNKNOWN = 14, MPI_ERR_TRUNCATE = 15,
  MPI_ERR_OTHER = 16, MPI_ERR_INTERN = 17, MPI_ERR_PENDING = 19, MPI_ERR_IN_STATUS = 18, MPI_ERR_ACCESS = 20,
  MPI_ERR_AMODE = 21, MPI_ERR_ASSERT = 22, MPI_ERR_BAD_FILE = 23, MPI_ERR_BASE = 24, MPI_ERR_CONVERSION = 25,
  MPI_ERR_DISP = 26, MPI_ERR_DUP_DATAREP = 27, MPI_ERR_FILE_EXISTS = 28, MPI_ERR_FILE_IN_USE = 29,
  MPI_ERR_FILE = 30, MPI_ERR_INFO_KEY = 31, MPI_ERR_INFO_NOKEY = 32, MPI_ERR_INFO_VALUE = 33,
  MPI_ERR_INFO = 34, MPI_ERR_IO = 35, MPI_ERR_KEYVAL = 36, MPI_ERR_LOCKTYPE = 37, MPI_ERR_NAME = 38,
  MPI_ERR_NO_MEM = 39, MPI_ERR_NOT_SAME = 40, MPI_ERR_NO_SPACE = 41, MPI_ERR_NO_SUCH_FILE = 42,
  MPI_ERR_PORT = 43, MPI_ERR_QUOTA = 44, MPI_ERR_READ_ONLY = 45, MPI_ERR_RMA_ATTACH = 69,
  MPI_ERR_RMA_CONFLICT = 46, MPI_ERR_RMA_RANGE = 68, MPI_ERR_RMA_SHARED = 71, MPI_ERR_RMA_SYNC = 47,
  MPI_ERR_SERVICE = 48, MPI_ERR_SIZE = 49, MPI_ERR_SPAWN = 50, MPI_ERR_UNSUPPORTED_DATAREP = 51,
  MPI_ERR_UNSUPPORTED_OPERATION = 52, MPI_ERR_WIN = 53, MPI_ERR_RMA_FLAVOR = 70, MPI_ERR_PROC_ABORTED = 74,
  MPI_ERR_VALUE_TOO_LARGE = 79, MPI_ERR_SESSION = 78, MPI_ERR_LASTCODE = 92
};
enum {
  MPI_T_ERR_MEMORY = 54, MPI_T_ERR_NOT_INITIALIZED = 55, MPI_T_ERR_CANNOT_INIT = 56,
  MPI_T_ERR_INVALID_INDEX = 57, MPI_T_ERR_INVALID_ITEM = 58, MPI_T_ERR_INVALID_HANDLE = 59,
  MPI_T_ERR_OUT_OF_HANDLES = 60, MPI_T_ERR_OUT_OF_SESSIONS = 61, MPI_T_ERR_INVALID_SESSION = 62,
  MPI_T_ERR_CVAR_SET_NOT_NOW = 63, MPI_T_ERR_CVAR_SET_NEVER = 64, MPI_T_ERR_PVAR_NO_STARTSTOP = 65,
  MPI_T_ERR_PVAR_NO_WRITE = 66, MPI_T_ERR_PVAR_NO_ATOMIC = 67, MPI_T_ERR_INVALID = 72,
  MPI_T_ERR_INVALID_NAME = 73
};
#define MPIX_ERR_PROC_FAILED 75
#define MPIX_ERR_PROC_FAILED_PENDING 76
#define MPIX_ERR_REVOKED 77
enum {
  MPI_THREAD_SINGLE = 0, MPI_THREAD_FUNNELED = 1, MPI_THREAD_SERIALIZED = 2, MPI_THREAD_MULTIPLE = 3
};
enum {
  MPI_IDENT = 0, MPI_CONGRUENT = 1, MPI_SIMILAR = 2, MPI_UNEQUAL = 3
};
enum {
  MPI_CART = 1, MPI_GRAPH = 2, MPI_DIST_GRAPH = 3
};
enum {
  MPI_COMM_TYPE_SHARED = 0, MPI_COMM_TYPE_HW_UNGUIDED = 12, MPI_COMM_TYPE_HW_GUIDED = 13,
  MPI_COMM_TYPE_RESOURCE_GUIDED = 14
};
enum {
  OMPI_COMM_TYPE_HWTHREAD = 1, OMPI_COMM_TYPE_CORE, OMPI_COMM_TYPE_L1CACHE, OMPI_COMM_TYPE_L2CACHE,
  OMPI_COMM_TYPE_L3CACHE, OMPI_COMM_TYPE_SOCKET, OMPI_COMM_TYPE_NUMA, OMPI_COMM_TYPE_BOARD, OMPI_COMM_TYPE_HOST,
  OMPI_COMM_TYPE_CU, OMPI_COMM_TYPE_CLUSTER
};
#define OMPI_COMM_TYPE_NODE MPI_COMM_TYPE_SHARED
enum {
  MPI_KEYVAL_INVALID = -1, MPI_TAG_UB = 0, MPI_IO = 2, MPI_HOST = 1, MPI_WTIME_IS_GLOBAL = 3, MPI_APPNUM = 4,
  MPI_LASTUSEDCODE = 5, MPI_UNIVERSE_SIZE = 6, MPI_FT = 12
};
#define MPIX_FT MPI_FT
enum {
  MPI_ORDER_C = 0, MPI_ORDER_FORTRAN = 1
};
enum {
  MPI_DISTRIBUTE_NONE = 2, MPI_DISTRIBUTE_BLOCK = 0, MPI_DISTRIBUTE_CYCLIC = 1, MPI_DISTRIBUTE_DFLT_DARG = -1
};
enum {
  MPI_COMBINER_NAMED = 0, MPI_COMBINER_DUP = 1, MPI_COMBINER_CONTIGUOUS = 2, MPI_COMBINER_VECTOR = 3,
  MPI_COMBINER_HVECTOR = 5, MPI_COMBINER_INDEXED = 6, MPI_COMBINER_HINDEXED = 8,
  MPI_COMBINER_INDEXED_BLOCK = 9, MPI_COMBINER_HINDEXED_BLOCK = 18, MPI_COMBINER_STRUCT = 11,
  MPI_COMBINER_SUBARRAY = 12, MPI_COMBINER_DARRAY = 13, MPI_COMBINER_F90_REAL = 14,
  MPI_COMBINER_F90_COMPLEX = 15, MPI_COMBINER_F90_INTEGER = 16, MPI_COMBINER_RESIZED = 17,
  MPI_COMBINER_VALUE_INDEX = 19, MPI_COMBINER_HVECTOR_INTEGER = 4, MPI_COMBINER_HINDEXED_INTEGER = 7,
  MPI_COMBINER_STRUCT_INTEGER = 10
};
enum {
  MPI_TYPECLASS_INTEGER = 1, MPI_TYPECLASS_REAL = 2, MPI_TYPECLASS_COMPLEX = 3
};
enum {
  MPI_MODE_APPEND = 128, MPI_MODE_CREATE = 1, MPI_MODE_DELETE_ON_CLOSE = 16, MPI_MODE_EXCL = 64,
  MPI_MODE_RDONLY = 2, MPI_MODE_RDWR = 8, MPI_MODE_SEQUENTIAL = 256, MPI_MODE_UNIQUE_OPEN = 32,
  MPI_MODE_WRONLY = 4, MPI_MODE_NOCHECK = 1, MPI_MODE_NOPRECEDE = 2, MPI_MODE_NOPUT = 4, MPI_MODE_NOSTORE = 8,
  MPI_MODE_NOSUCCEED = 16
};
enum {
  MPI_LOCK_EXCLUSIVE = 1, MPI_LOCK_SHARED = 2
};
enum {
  MPI_WIN_FLAVOR_CREATE = 1, MPI_WIN_FLAVOR_ALLOCATE = 2, MPI_WIN_FLAVOR_DYNAMIC = 3,
  MPI_WIN_FLAVOR_SHARED = 4, MPI_WIN_UNIFIED = 0, MPI_WIN_SEPARATE = 1, MPI_WIN_BASE = 7,
  MPI_WIN_DISP_UNIT = 9, MPI_WIN_SIZE = 8, MPI_WIN_CREATE_FLAVOR = 10, MPI_WIN_MODEL = 11
};
enum {
  MPI_SEEK_CUR = 602, MPI_SEEK_END = 604, MPI_SEEK_SET = 600
};
#define MPI_DISPLACEMENT_CURRENT ((MPI_Offset)-54278278)

/* The tool information interface */

#define MPI_T_ENUM_NULL ((MPI_T_enum)0)
#define MPI_T_CVAR_HANDLE_NULL ((MPI_T_cvar_handle)0)
#define MPI_T_PVAR_SESSION_NULL ((MPI_T_pvar_session)0)
#define MPI_T_PVAR_HANDLE_NULL ((MPI_T_pvar_handle)0)
#define MPI_T_PVAR_ALL_HANDLES ((MPI_T_pvar_handle)-1)

enum {
  MPI_T_VERBOSITY_USER_BASIC = 0, MPI_T_VERBOSITY_USER_DETAIL = 1, MPI_T_VERBOSITY_USER_ALL = 2,
  MPI_T_VERBOSITY_TUNER_BASIC = 3, MPI_T_VERBOSITY_TUNER_DETAIL = 4, MPI_T_VERBOSITY_TUNER_ALL = 5,
  MPI_T_VERBOSITY_MPIDEV_BASIC = 6, MPI_T_VERBOSITY_MPIDEV_DETAIL = 7, MPI_T_VERBOSITY_MPIDEV_ALL = 8
};
enum {
  MPI_T_BIND_NO_OBJECT = 0, MPI_T_BIND_MPI_COMM = 1, MPI_T_BIND_MPI_DATATYPE = 2,
  MPI_T_BIND_MPI_ERRHANDLER = 3, MPI_T_BIND_MPI_FILE = 4, MPI_T_BIND_MPI_GROUP = 5, MPI_T_BIND_MPI_OP = 6,
  MPI_T_BIND_MPI_REQUEST = 7, MPI_T_BIND_MPI_WIN = 8, MPI_T_BIND_MPI_MESSAGE = 9, MPI_T_BIND_MPI_INFO = 10
};
enum {
  MPI_T_SCOPE_CONSTANT = 0, MPI_T_SCOPE_READONLY = 1, MPI_T_SCOPE_LOCAL = 2, MPI_T_SCOPE_GROUP = 3,
  MPI_T_SCOPE_GROUP_EQ = 4, MPI_T_SCOPE_ALL = 5, MPI_T_SCOPE_ALL_EQ = 6
};
enum {
  MPI_T_PVAR_CLASS_STATE = 0, MPI_T_PVAR_CLASS_LEVEL = 1, MPI_T_PVAR_CLASS_SIZE = 2,
  MPI_T_PVAR_CLASS_PERCENTAGE = 3, MPI_T_PVAR_CLASS_HIGHWATERMARK = 4, MPI_T_PVAR_CLASS_LOWWATERMARK = 5,
  MPI_T_PVAR_CLASS_COUNTER = 6, MPI_T_PVAR_CLASS_AGGREGATE = 7, MPI_T_PVAR_CLASS_TIMER = 8,
  MPI_T_PVAR_CLASS_GENERIC = 9
};
typedef enum MPI_T_cb_safety {
  MPI_T_CB_REQUIRE_NONE = 0, MPI_T_CB_REQUIRE_MPI_RESTRICTED = 1, MPI_T_CB_REQUIRE_THREAD_SAFE = 2,
  MPI_T_CB_REQUIRE_ASYNC_SIGNAL_SAFE = 3
} MPI_T_cb_safety;
typedef enum MPI_T_source_order { MPI_T_SOURCE_ORDERED = 0, MPI_T_SOURCE_UNORDERED = 1 } MPI_T_source_order;

#include "plait/mpi_callbacks.h"
#include "plait/mpi_prototypes.h"

MPI_Copy_function OMPI_C_MPI_NULL_COPY_FN, OMPI_C_MPI_DUP_FN;
MPI_Delete_function OMPI_C_MPI_NULL_DELETE_FN;
MPI_Comm_copy_attr_function OMPI_C_MPI_COMM_NULL_COPY_FN, OMPI_C_MPI_COMM_DUP_FN;
MPI_Comm_delete_attr_function OMPI_C_MPI_COMM_NULL_DELETE_FN;
MPI_Type_copy_attr_function OMPI_C_MPI_TYPE_NULL_COPY_FN, OMPI_C_MPI_TYPE_DUP_FN;
MPI_Type_delete_attr_function OMPI_C_MPI_TYPE_NULL_DELETE_FN;
MPI_Win_copy_attr_function OMPI_C_MPI_WIN_NULL_COPY_FN, OMPI_C_MPI_WIN_DUP_FN;
MPI_Win_delete_attr_function OMPI_C_MPI_WIN_NULL_DELETE_FN;
#define MPI_NULL_COPY_FN (&OMPI_C_MPI_NULL_COPY_FN)
#define MPI_DUP_FN (&OMPI_C_MPI_DUP_FN)
#define MPI_NULL_DELETE_FN (&OMPI_C_MPI_NULL_DELETE_FN)
#define MPI_COMM_NULL_COPY_FN (&OMPI_C_MPI_COMM_NULL_COPY_FN)
#define MPI_COMM_DUP_FN (&OMPI_C_MPI_COMM_DUP_FN)
#define MPI_COMM_NULL_DELETE_FN (&OMPI_C_MPI_COMM_NULL_DELETE_FN)
#define MPI_TYPE_NULL_COPY_FN (&OMPI_C_MPI_TYPE_NULL_COPY_FN)
#define MPI_TYPE_DUP_FN (&OMPI_C_MPI_TYPE_DUP_FN)
#define MPI_TYPE_NULL_DELETE_FN (&OMPI_C_MPI_TYPE_NULL_DELETE_FN)
#define MPI_WIN_NULL_COPY_FN (&OMPI_C_MPI_WIN_NULL_COPY_FN)
#define MPI_WIN_DUP_FN (&OMPI_C_MPI_WIN_DUP_FN)
#define MPI_WIN_NULL_DELETE_FN (&OMPI_C_MPI_WIN_NULL_DELETE_FN)
#define MPI_CONVERSION_FN_NULL ((MPI_Datarep_conversion_function*)0)

#ifndef PLAIT_BUILDING_LIBRARY
extern MPI_Fint *MPI_F_STATUS_IGNORE, *MPI_F_STATUSES_IGNORE;

/* Open MPI's library does not export these. */
#define MPI_Aint_add(base, displacement) ((MPI_Aint)((uintptr_t)(base) + (uintptr_t)(displacement)))
#define MPI_Aint_diff(first, second) ((MPI_Aint)((uintptr_t)(first) - (uintptr_t)(second)))
#define PMPI_Aint_add MPI_Aint_add
#define PMPI_Aint_diff MPI_Aint_diff
#endif

#ifdef __cplusplus
}
#endif

#endif
