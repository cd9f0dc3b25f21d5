plait_layer(plait_datatype USES plait_base)

# The copy and reduction loops are left to the compiler to vectorise, and must round alike on every processor.
target_compile_options(plait_datatype PRIVATE -ffp-contract=off $<$<NOT:$<CONFIG:Debug>>:-O3>)
# On AMD's cores a short loop that straddles two cache lines takes up to 1.7 times as long.
target_compile_options(plait_datatype PRIVATE -falign-loops=64)
