# The oracle is Eigen's own arithmetic, which needs the optimiser.
target_compile_options(${test} PRIVATE -O1)
# oneDNN's 8-bit product is wrong without VNNI, which the machine running the tests may hide.
add_test(NAME Products.WithoutVnni COMMAND ${test} --gtest_filter=Products.*)
set_tests_properties(Products.WithoutVnni PROPERTIES ENVIRONMENT DNNL_MAX_CPU_ISA=AVX2)
