# Child processes and checked system calls, for the benchmarks, the simulator, the soak and the tests.
add_library(sheaf_qa_system STATIC process.cpp)
target_include_directories(sheaf_qa_system PUBLIC ..)
target_link_libraries(sheaf_qa_system PUBLIC sheaf::net sheaf::os)
sheaf_set_build_options(sheaf_qa_system)
