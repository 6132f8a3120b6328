if(WIN32)
    # Winsock is public, since those who use Beast call it too.
    sheaf_add_library(os SOURCES src/windows.cpp PUBLIC mswsock ws2_32 PRIVATE advapi32 psapi winmm)
elseif(EMSCRIPTEN)
    sheaf_add_library(os SOURCES src/posix.cpp src/browser.cpp)
    # Every library links this one, so these reach a game's programs too. Reading a level file needs more stack than
    # the default 64 KiB.
    target_link_options(sheaf_os INTERFACE -fwasm-exceptions -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB)
elseif(APPLE)
    sheaf_add_library(os SOURCES src/posix.cpp src/macos.cpp)
else()
    sheaf_add_library(os SOURCES src/posix.cpp src/linux.cpp PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endif()
