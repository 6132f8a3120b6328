sheaf_add_tests(sim LINK sheaf::testing sim TIMEOUT 300)

# About a minute's worth when optimised. Without that, or with sanitizers, a seed takes tens of times as long.
if(CMAKE_BUILD_TYPE MATCHES "Rel" AND NOT SHEAF_SANITIZE)
    set(seeds 2500)
else()
    set(seeds 20)
endif()
add_test(NAME "sim:The promises hold in ${seeds} seeds" COMMAND sheaf-sim --seeds 1..${seeds})
set_tests_properties("sim:The promises hold in ${seeds} seeds" PROPERTIES TIMEOUT 900 LABELS sim)

add_test(NAME "sim:A falling range of seeds is refused" COMMAND sheaf-sim --seeds 9..3)
set_tests_properties("sim:A falling range of seeds is refused" PROPERTIES
    PASS_REGULAR_EXPRESSION "^sheaf-sim: --seeds: \"9..3\" is not a seed" LABELS sim)
