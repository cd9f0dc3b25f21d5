plait_layer(plait_datatype USES plait_base)

# The copy and reduction loops are left to the compiler to vectorise, and must round alike on every processor.
target_compile_options(plait_datatype PRIVATE -ffp-contract=off $<$<NOT:$<CONFIG:Debug>>:-O3>)
