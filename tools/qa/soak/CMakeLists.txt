# Its players join over UDP, and load the game from its module file.
if(NOT SHEAF_WITH_ENET OR SHEAF_STATIC)
    return()
endif()

sheaf_add_program(sheaf-soak
    SOURCES lossy_wire.cpp main.cpp player_slot.cpp server_process.cpp soak.cpp
    LINK sheaf_qa_system sheaf::client sheaf::readers sheaf_program CLI11::CLI11 sheaf_dep::fmt Threads::Threads)
# It includes CLI11, which is slow to compile, and its work is done in the libraries.
sheaf_skip_optimisation(sheaf-soak)
add_dependencies(sheaf-soak sheaf-server arena)
