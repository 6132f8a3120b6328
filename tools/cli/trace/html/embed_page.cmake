# Puts the files in page/ together as the start of the inspector's page, in string literals that page_text.cpp includes.

# A Content-Security-Policy names an inline script or style by its SHA-256 in base 64.
function(sheaf_policy_hash result text)
    set(digits "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")
    string(SHA256 hex "${text}")
    set(encoded "")
    foreach(at RANGE 0 63 3)
        string(SUBSTRING "${hex}00" ${at} 3 twelve_bits)
        foreach(shift 6 0)
            math(EXPR index "(0x${twelve_bits} >> ${shift}) & 63")
            string(SUBSTRING "${digits}" ${index} 1 digit)
            string(APPEND encoded "${digit}")
        endforeach()
    endforeach()
    string(SUBSTRING "${encoded}" 0 43 encoded)
    set(${result} "sha256-${encoded}=" PARENT_SCOPE)
endfunction()

function(sheaf_embed_page folder output)
    file(GLOB modules CONFIGURE_DEPENDS "${folder}/*.js")
    # main.js alone does anything as it loads, so it goes last. types.js is all comments.
    list(REMOVE_ITEM modules "${folder}/main.js" "${folder}/types.js")
    list(APPEND modules "${folder}/main.js")
    file(GLOB sheets CONFIGURE_DEPENDS "${folder}/*.css")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${modules} ${sheets} "${folder}/page.html")

    # The modules become one, so their top-level names must differ. Each is a literal of its own, as compilers limit
    # a literal's length.
    set(next_literal ")page\",\nR\"page(")
    set(script "")
    set(script_literals "")
    foreach(module IN LISTS modules)
        file(READ "${module}" text)
        string(REGEX REPLACE "\nimport [^;]*;" "" text "\n${text}")
        string(REPLACE "\nexport " "\n" text "${text}")
        string(APPEND script "${text}")
        string(APPEND script_literals "${next_literal}${text}")
    endforeach()

    set(style "")
    foreach(sheet IN LISTS sheets)
        file(READ "${sheet}" text)
        string(APPEND style "${text}")
    endforeach()

    file(READ "${folder}/page.html" page)
    sheaf_policy_hash(script_hash "${script}")
    sheaf_policy_hash(style_hash "${style}")
    string(CONFIGURE "${page}" page @ONLY)
    # Written only if it differs, so that configuring again rebuilds nothing.
    file(WRITE "${output}.new" "R\"page(${page})page\"\n")
    file(COPY_FILE "${output}.new" "${output}" ONLY_IF_DIFFERENT)
endfunction()
