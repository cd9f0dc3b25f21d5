plait_layer(plait_io USES plait_collectives)

# In a unity build, g++ takes each source for a header, and objects to coroutine frames that hold its private types.
target_compile_options(plait_io PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
