plait_layer(plait_joining USES plait_collectives plait_runtime)

# In a unity build, g++ takes each source for a header, and objects to coroutine frames that hold its private types.
target_compile_options(plait_joining PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
