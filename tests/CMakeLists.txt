add_subdirectory(support)

# Each of these mirrors the source folder of the same name.
foreach(folder IN ITEMS core core/content net replication replication/codecs server client tools/testing tools/samples)
    add_subdirectory(${folder})
endforeach()
sheaf_add_subdirectories(tools/cli)
sheaf_add_subdirectories(tools/qa)

add_subdirectory(match)
add_subdirectory(compatibility/formats)
add_subdirectory(docs)
